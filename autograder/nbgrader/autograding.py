"""What a course's nbgrader settings mean for grading, as plain data."""

import math
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from autograder.errors import UserError
from autograder.nbgrader import traits

if TYPE_CHECKING:
    from traitlets.config import Config

CARRIED = "boostlab-autograding.json"  # in a copy of an assignment, which has no config


class Autograding(msgspec.Struct, frozen=True):
    source_directory: str = "source"
    release_directory: str = "release"
    directory_structure: str = "{nbgrader_step}/{student_id}/{assignment_id}"
    ignore: tuple[str, ...] = (".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback")
    include: tuple[str, ...] = ("*",)
    max_file_size: int = 100_000  # kilobytes
    excluded: dict[str, tuple[str, ...]] = {}  # from overwriting, by assignment
    seconds: float | None = None  # for a cell, where the course sets it. 0 or less is no limit
    skip_tag: str = "skip-execution"
    refused: tuple[str, ...] = ()  # the settings that cannot be honoured

    @classmethod
    def read(cls, root: Path) -> "Autograding":
        if (root / CARRIED).exists():
            return msgspec.json.decode((root / CARRIED).read_bytes(), type=cls)
        from autograder.nbgrader import settings  # a copy may run where Jupyter is not installed

        return cls.of(settings.read(root))

    @classmethod
    def of(cls, config: "Config") -> "Autograding":
        found = {}
        for field, (owner, name) in _READ_FROM.items():
            for _, value in _values(config, owner, name):
                found[field] = _resolved(value, getattr(cls(), field))
        if "seconds" in found and found["seconds"] is None:
            found["seconds"] = 0
        try:
            return msgspec.convert(found | {"refused": list(_refused(config))}, cls, strict=False)
        except msgspec.ValidationError as error:
            cause, _, field = str(error).partition(" - at `$.")
            owner, name = next(pair for key, pair in _READ_FROM.items() if field.startswith(key))
            raise UserError(f"nbgrader's setting {owner}.{name} is not valid: {cause}.") from None

    def carried(self) -> bytes:
        """For a copy, whose folders have the usual names."""
        usual = {name: getattr(Autograding(), name) for name in _FOLDER_NAMES}
        return msgspec.json.encode(msgspec.structs.replace(self, **usual))

    def folder(self, step: str, assignment: str) -> str:
        """Of an assignment's "source" or "release", from the course."""
        names = {"nbgrader_step": getattr(self, f"{step}_directory"), "student_id": "."}
        return Path(self.directory_structure.format(assignment_id=assignment, **names)).as_posix()

    @property
    def timeout(self) -> float | None:
        """Seconds for a cell, where the course sets a limit or lifts it."""
        return math.inf if self.seconds is not None and self.seconds <= 0 else self.seconds

    def exclude_overwriting(self, assignment: str) -> frozenset[str]:
        """The released files for which the student's version counts."""
        return frozenset(Path(name).as_posix() for name in self.excluded.get(assignment, ()))

    def is_ignored(self, path: str) -> bool:
        """Whether nbgrader would leave out this file beside a notebook, or a folder that has it."""
        return any(fnmatch(part, glob) for part in path.split("/") for glob in self.ignore)

    def is_handed_out(self, path: str, size: int) -> bool:
        """Whether nbgrader's exchange would give this released file to students."""
        is_included = any(fnmatch(Path(path).name, glob) for glob in self.include or ["*"])
        return is_included and not 0 < self.max_file_size * 1000 < size

    def require_honoured(self, assignment: str = "NAME") -> None:
        if self.refused:
            raise UserError(
                "boostlab cannot honour these settings of nbgrader's, which may change marks: "
                f"{', '.join(self.refused)}. Remove them. Or, to have nbgrader itself grade "
                "unconfined, add this line at the top of boostlab.toml: "
                f'leave_to_nbgrader = ["{assignment}"]'
            )

    def differences(self, other: "Autograding") -> list[str]:
        """By nbgrader's names."""
        differing = [key for key in _READ_FROM if getattr(self, key) != getattr(other, key)]
        return [".".join(_READ_FROM[key]) for key in differing]


_FOLDER_NAMES = ("source_directory", "release_directory", "directory_structure")
_READ_FROM = {
    **{name: ("CourseDirectory", name) for name in _FOLDER_NAMES},
    **{name: ("CourseDirectory", name) for name in ("ignore", "include", "max_file_size")},
    "excluded": ("Autograde", "exclude_overwriting"),
    "seconds": ("Execute", "timeout"),
    "skip_tag": ("Execute", "skip_cells_with_tag"),
}


def _values(config: "Config", owner: str, name: str) -> Iterator[tuple[str, Any]]:
    """Each section that sets it, with the value. The last one counts, as in traitlets."""
    for section in [*traits.BASES[owner], owner]:
        if name in config.get(section, {}):
            yield section, config[section][name]
    for parent in ("AutogradeApp", "Autograde"):  # as in c.Autograde.Execute.timeout
        if parent in config:
            yield from _values(config[parent], owner, name)


def _resolved(value: Any, default: Any) -> Any:
    """A config may only add to a setting, as in `c.CourseDirectory.ignore.append("*.log")`."""
    if not hasattr(value, "get_value"):
        return value
    return value.get_value(list(default) if isinstance(default, tuple) else default)


def _refused(config: "Config") -> Iterator[str]:
    stock = {"sanitize_preprocessors": traits.SANITIZING, "autograde_preprocessors": traits.GRADING}
    for owner, tests in traits.REFUSED.items():
        for name, is_acceptable in tests.items():
            default = [f"nbgrader.{step}" for step in stock.get(name, [])]
            for section, value in list(_values(config, owner, name))[-1:]:
                if not is_acceptable(_resolved(value, default)):
                    yield f"{section}.{name}"
