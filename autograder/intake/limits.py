"""How much is read. Each limit is well above real use."""

MB = 1_000_000

MAX_FILE = 200 * MB  # one notebook or script
MAX_WORK = 500 * MB  # all that is read for one student, and any one zip inside a zip
MAX_CANDIDATES = 200  # notebooks, scripts and zips read for one student
MAX_ARCHIVE = 50_000 * MB  # a zip on disk, which may hold a whole class
MAX_ENTRIES = 200_000  # files in one zip
MAX_INDEX = 50 * MB  # a zip's list of its files
MAX_NESTING = 4  # zips within zips
MAX_DEPTH = 40  # folders within folders


def past(limit: int) -> str:
    return f"is past the size limit of {limit // MB:,} MB"
