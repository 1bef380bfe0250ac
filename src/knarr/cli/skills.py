"""Commands for skills."""
