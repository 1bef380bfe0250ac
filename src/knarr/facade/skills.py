"""Installing and managing skills."""

from knarr.facade.base import Facade


class Skills(Facade):
    pass
