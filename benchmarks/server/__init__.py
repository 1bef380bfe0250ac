"""Measurements of `knarr serve`, through HTTP."""
