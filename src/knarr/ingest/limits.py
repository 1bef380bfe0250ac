"""How much a source may hold. The limit for one file is `tree.files.MAX_FILE_BYTES`."""

MAX_FILES = 500_000
# What one source may put on the disk while it is read: a download, a repository, or all its archives unpacked.
MAX_SOURCE_BYTES = 8 * 2**30

# An archive, with those inside it, may unpack to the allowance plus so many times its own size.
EXPANSION_ALLOWANCE = 256 * 2**20
MAX_EXPANSION = 100
MAX_NESTING = 4

DEFAULT_PAGES = 200
MAX_PAGES = 10_000
MAX_SITEMAPS = 200
MAX_REDIRECTS = 10

SILENCE_SECONDS = 30
TRANSFER_SECONDS = 1800
