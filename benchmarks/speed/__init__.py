"""How fast and how large knarr is. docs/benchmarks.md describes the method."""
