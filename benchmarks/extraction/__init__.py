"""Measures the extractor that needs no model."""
