"""Commands for memories."""
