"""How well knarr recalls, measured on public sets through the public API."""
