"""Bringing folders, archives, sites and repositories into the tree, and keeping them in step with their source."""
