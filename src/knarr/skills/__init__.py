"""Skills: folders with a SKILL.md. knarr stores and finds them, and never runs them."""
