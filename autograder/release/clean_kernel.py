"""An IPython kernel that sees Python's libraries and its working folder, but no kit or course.

It is run by its path. It shows up honest slips, and is no sandbox.
"""

import json
import os
import sys
from pathlib import Path


def main() -> None:
    view = json.loads(sys.argv.pop(1))
    sys.path[:] = [str(Path.cwd()), *view["libraries"]]
    sys.modules["autograder"] = None  # type: ignore[assignment]

    def refuse_the_course(event: str, args: tuple) -> None:
        if event == "open" and isinstance(args[0], str | os.PathLike):
            path = Path(args[0]).absolute()
            if any(map(path.is_relative_to, view["closed"])):
                raise PermissionError(f"students do not have {path}")

    from ipykernel.kernelapp import launch_new_instance

    sys.addaudithook(refuse_the_course)
    launch_new_instance()


if __name__ == "__main__":
    main()
