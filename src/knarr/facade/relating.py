"""Links between nodes, and tags."""

from knarr.facade.base import Facade


class Relating(Facade):
    pass
