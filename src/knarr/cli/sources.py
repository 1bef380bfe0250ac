"""Commands that add from outside the store."""
