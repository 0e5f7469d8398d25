"""The one error that the command line shows without a traceback."""

import errno
import tempfile
import traceback
from pathlib import Path


class UserError(Exception):
    """Something the user can put right. The message names the cause and the way out."""

    @classmethod
    def in_code(cls, path: Path, error: BaseException) -> "UserError":
        """For an error in a course's own code: `path`, or the line beside it that raised it."""
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if Path(frame.filename).is_relative_to(path.parent)]
        where = f"{own[-1].filename}, line {own[-1].lineno}," if own else path
        return cls(f"{where} cannot be used: {type(error).__name__}: {error}")

    @classmethod
    def of_file(cls, error: OSError) -> "UserError":
        if is_disk_full(error):
            return cls.disk_full()
        return cls(f"{error.filename or 'A file'} cannot be used: {error.strerror or error}.")

    @classmethod
    def disk_full(cls) -> "UserError":
        return cls(
            "The disk is full. Free some space here and in the folder for temporary files, "
            f"{tempfile.gettempdir()} (TMPDIR names another), then run the same command again."
        )


def is_disk_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
