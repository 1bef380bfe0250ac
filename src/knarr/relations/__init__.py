"""Links between nodes, and tags on them."""
