"""A course folder: its settings and its assignments."""

import glob
import os
import stat
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from autograder import files, settings
from autograder.assignment import Assignment
from autograder.errors import UserError
from autograder.intake import Handout, Scan
from autograder.nbgrader.autograding import Autograding
from autograder.settings import Settings

CONFIG = "nbgrader_config.py"
UPGRADING = ".upgrading"  # names the backup, while an upgrade is under way
_HERE = Path(__file__).resolve().parent
# An installed kit carries a whole course. In a checkout, the checkout is that course.
BUILT_IN = _HERE / "builtin" if (_HERE / "builtin").is_dir() else _HERE.parent


def root_above(folder: Path) -> Path | None:
    """The outermost course that holds `folder`. One further in may have come with a student's work.

    A folder such as /tmp, where anyone may leave a file, counts only if it is the one course.
    """
    found = [above for above in [folder, *folder.parents] if (above / settings.NAME).is_file()]
    private = [above for above in found if not above.stat().st_mode & stat.S_ISVTX]
    return next(reversed(private or found), None)


def root_here() -> Path | None:
    """The shell's name for the working folder counts too, as submitted/ may be a link."""
    by_shell = Path(os.environ.get("PWD", ""))
    with suppress(OSError):
        if by_shell.is_absolute() and by_shell.samefile(".") and (root := root_above(by_shell)):
            return root_above(root.resolve())
    return root_above(Path.cwd())


def is_old(root: Path) -> bool:
    """Whether the folder has format 1, which kept its checks here, or is half upgraded."""
    return (root / "autograder" / "exercises").is_dir() or (root / UPGRADING).exists()


class Course:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.settings = Settings.read(self.root)
        if is_old(self.root):
            raise UserError(
                f"{self.root} is a course of boostlab 1.0. To bring it up to date, with a backup, "
                "run: boostlab upgrade"
            )
        # The lab inside an installed kit is not the course that Jupyter's config folders describe.
        self.autograding = Autograding() if self.root == BUILT_IN else Autograding.read(self.root)

    @classmethod
    def here(cls) -> "Course | None":
        """The course that the working folder is in."""
        root = root_here()
        return cls(root) if root else None

    @cached_property
    def assignments(self) -> dict[str, Assignment]:
        """Each folder in source/ that has a notebook, unless it is left to nbgrader."""
        shape = self.autograding.folder("source", "\0")
        before, after = (self.root / shape).as_posix().split("\0")
        pattern = f"{glob.escape(before)}*{glob.escape(after)}/*.ipynb"  # which finds no hidden one
        folders = {Path(path).parent.as_posix() for path in glob.glob(pattern)}  # noqa: PTH207
        names = {folder.removeprefix(before).removesuffix(after) for folder in folders}
        ours = sorted(names.difference(self.settings.leave_to_nbgrader))
        return {name: Assignment(self.root, name, self.settings, self.autograding) for name in ours}

    def assignment(self, name: str | None = None) -> Assignment:
        """The one of this name, or without a name, the only one."""
        names = ", ".join(self.assignments)
        if name in self.settings.leave_to_nbgrader:
            raise UserError(f"{name} is left to nbgrader, in {self.root / settings.NAME}.")
        if not names:
            raise UserError(f"{self.root} has no assignment. Add one: boostlab new NAME")
        if name is None:
            if len(self.assignments) > 1:
                raise UserError(f"Say with --assignment which one you mean: {names}.")
            return next(iter(self.assignments.values()))
        for known, assignment in self.assignments.items():
            if known == Path(name).name:  # a shell may complete it to source/name/
                return assignment
        raise UserError(f"{self.root} has no assignment called {name}. It has: {names}.")

    def answered_by(self, scan: Scan, name: str | None, likely: str | None = None) -> Assignment:
        """The one of this name, or else that the work answers. Of several, the `likely` one."""
        if name or len(self.assignments) < 2:
            return self.assignment(name)
        fitting = scan.assignments()
        if likely in (fitting or self.assignments):
            return self.assignment(likely)
        if len(fitting) == 1:
            return self.assignment(fitting[0])
        found = "The work fits several assignments" if fitting else "The work fits no assignment"
        names = ", ".join(fitting or self.assignments)
        raise UserError(f"{found}. Say with --assignment which one you mean: {names}.")

    @cached_property
    def handouts(self) -> list[Handout]:
        """Every notebook, as intake knows it. One that is half written stops no other's grading."""
        found = []
        for assignment in self.assignments.values():
            with suppress(UserError):
                found += assignment.handouts
        return found

    def copy_to(self, folder: Path) -> None:
        """All that makes the course, without any student's work."""
        for name in (settings.NAME, CONFIG):
            if (self.root / name).exists():
                files.write(folder / name, (self.root / name).read_bytes())
        for assignment in self.assignments.values():
            assignment.copy_to(folder)
