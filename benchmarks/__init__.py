"""Measurements of speed and of recall."""
