"""How far a file may expand as it is read, and the error for one that cannot be read."""

MAX_UNPACKED_BYTES = 2**30  # the parts of a zip-based document, together
MAX_EXPANSION = 200  # markup compresses some twenty times, and a bomb a thousand
ALWAYS_UNPACKED_BYTES = 2**24  # below this the ratio does no harm
MAX_PARTS = 100_000
MAX_CELLS = 50_000_000
MAX_MEMORY_BYTES = 4 * 2**30
MAX_SECONDS = 600

ENCRYPTED = "it is encrypted"


class Unreadable(Exception):
    """Its message becomes the document's `problem`."""
