"""Commands for links and tags."""
