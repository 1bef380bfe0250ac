"""What a prompt needs, within a budget of tokens."""
