"""What is worth keeping from a conversation."""
