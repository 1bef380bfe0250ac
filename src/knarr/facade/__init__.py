"""The methods of `Database`, a file for each subject. They check arguments and hand on, and hold no logic.

Modules that are slow to import load inside the methods that need them, so that `knarr ls` does not pay for search.
"""
