"""The one error that the command line shows without a traceback."""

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
