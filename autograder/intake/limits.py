"""How much is read. Reading happens outside the sandbox, so all of it is bounded."""

MB = 1_000_000

MAX_FILE = 200 * MB  # one notebook or script
MAX_WORK = 250 * MB  # all that is read for one attempt
MAX_CANDIDATES = 200  # notebooks, scripts and zips in one attempt
MAX_DATA = 50 * MB  # all other files of one attempt
MAX_DATA_FILES = 2_000
MAX_OWN_ENTRIES = 100_000  # in one attempt's zips, which may hold a virtual environment
MAX_COPIES = 8  # of one notebook, each of which is graded
MAX_GRADED_LINES = 40_000  # of code, in all the copies of one notebook
MAX_NAMED = 100  # files named in one message

MAX_ARCHIVE = 50_000 * MB  # a zip on disk, which may hold a whole class
MAX_INNER = 500 * MB  # a zip inside that one, which is held in memory
MAX_INNERMOST = 100 * MB  # a zip deeper still
MAX_ENTRIES = 200_000  # files in one zip
MAX_FOLDERS = 50_000  # in one zip
MAX_PATH = 1_000  # characters
MAX_INDEX = 50 * MB  # a zip's list of its files
MAX_NESTING = 4  # zips within zips
MAX_DEPTH = 40  # folders within folders

# Effort is counted, not timed, so that a busy machine refuses the same files as an idle one.
# Its unit is the time that one byte takes to read.
MAX_EFFORT = 300 * MB
EFFORT_OF_A_VALUE = 60  # in JSON
EFFORT_OF_A_CHARACTER = 30  # of code
EFFORT_OF_AN_ENTRY = 3_000  # in a zip
EFFORT_OF_A_NAME = 3_000  # that is passed over
EFFORT_OF_A_FILE = 50_000


def past(limit: int) -> str:
    return f"is past the size limit of {limit // MB:,} MB"
