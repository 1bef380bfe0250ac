"""Summaries made from the content's own words and structure, with no language model."""

from knarr.layers.directory_summaries import summarise_directory
from knarr.layers.file_summaries import summarise_file
from knarr.layers.summary import Child, Summary

__all__ = ["Child", "Summary", "summarise_directory", "summarise_file"]
