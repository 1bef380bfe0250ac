"""Summaries and descriptions that a model writes, and what they cost."""

from knarr.facade.base import Facade


class Describing(Facade):
    pass
