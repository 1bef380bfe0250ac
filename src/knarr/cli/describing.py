"""Commands for what models write."""
