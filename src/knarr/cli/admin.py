"""Commands for accounts, users, keys, groups and grants."""
