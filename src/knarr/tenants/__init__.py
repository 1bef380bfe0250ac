"""Accounts, users, keys, groups and grants."""
