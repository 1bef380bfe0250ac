"""Bringing files and folders into the tree, and keeping them in step with their source."""
