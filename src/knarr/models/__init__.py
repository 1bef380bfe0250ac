"""The models that knarr can use, behind small interfaces."""
