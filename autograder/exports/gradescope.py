"""Build the zip that Gradescope makes its image from. gradescope_run.py is what runs there."""

import io
import json
import re
import shutil
import tempfile
import zipfile
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import boostlab
from autograder import files, store
from autograder.course import SETTINGS, Course
from autograder.errors import UserError

MEMORY_MB = 768  # Gradescope's default
OWN_MB = 256  # left for the judge, the sandbox and Gradescope's harness
SCRIPTS = ("setup.sh", "run_autograder")
_KIT = Path(__file__).resolve().parents[1]
_NOT_FOR_GRADING = ("nbgrader", "nbclient", "pytest")
_FOR_ANSWERS = ("scipy", "pandas", "scikit-learn")  # there too, if answers can import them here


def export(
    course: Course, out: Path, visibility: str = "visible", memory_mb: int = MEMORY_MB
) -> list[str]:
    if out.suffix.lower() != ".zip":
        raise UserError(f"--out {out} must end in .zip, as Gradescope takes a zip.")
    if any(map(out.resolve().is_relative_to, [course.source, course.release.parent])):
        raise UserError(f"The zip holds the solutions, so it cannot go in {out.parent}.")
    store.refresh(course, course.seed, store.hidden_folder(course))
    limits = vars(course.limits) | {"memory_mb": min(course.limits.memory_mb, memory_mb - OWN_MB)}
    with tempfile.TemporaryDirectory() as aside:
        root = Path(aside)
        _copy_course(course, root / "course", limits)
        _copy_kit(root / "kit")
        _list_requirements(root)
        files.write(root / "options.json", json.dumps({"visibility": visibility}))
        for name in SCRIPTS:
            files.write(root / name, (_KIT / "exports" / "templates" / name).read_text("utf-8"))
        files.write(out, _zipped(root))
    by_hand = sum(question.points for question in course.questions if question.by_hand)
    return [
        f"Wrote {out}. It holds the solutions, so keep it from students.",
        f"In a container of {memory_mb} MB, an exercise may use {limits['memory_mb']} MB.",
        f"Next: upload it under Configure Autograder, with {course.max_score - by_hand:g} "
        f"autograder points{f', and {by_hand:g} more for manual grading' * bool(by_hand)}.",
    ]


def _copy_course(course: Course, folder: Path, limits: dict[str, float]) -> None:
    course.copy_to(folder)
    if course.release.is_dir():
        _copy(course.release, folder / course.release.relative_to(course.root))
    lines = [f"seed = {course.seed}", "[limits]", *(f"{k} = {v}" for k, v in limits.items())]
    files.write(folder / SETTINGS, "\n".join(lines) + "\n")


def _copy_kit(folder: Path) -> None:
    """The packages as they are imported here, from a checkout or from a wheel."""
    _copy(_KIT, folder / "autograder", "builtin", "exercises")
    _copy(Path(boostlab.__file__).parent, folder / "boostlab", "*.wav")


def _copy(source: Path, target: Path, *skipped: str) -> None:
    ignore = shutil.ignore_patterns("__pycache__", ".ipynb_checkpoints", *skipped)
    shutil.copytree(source, target, ignore=ignore, copy_function=shutil.copyfile)


def _list_requirements(folder: Path) -> None:
    """What grading needs, and which versions of it are used here."""
    lines = [line for line in metadata.requires("boostlab") or [] if "extra ==" not in line]
    wanted = {re.split(r"[^\w.-]", line)[0]: line for line in lines}
    wanted = {name: line for name, line in wanted.items() if name not in _NOT_FOR_GRADING}
    versions = {}
    for name in [*wanted, *_FOR_ANSWERS]:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = f"{name}=={metadata.version(name)}"
            wanted.setdefault(name, name)
    files.write(folder / "requirements.txt", "\n".join(wanted.values()) + "\n")
    files.write(folder / "versions.txt", "\n".join(versions.values()) + "\n")


def _zipped(root: Path) -> bytes:
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for path in filter(Path.is_file, sorted(root.rglob("*"))):
            entry = zipfile.ZipInfo(path.relative_to(root).as_posix())  # with a fixed date
            mode = 0o100755 if entry.filename in SCRIPTS else 0o100644
            entry.external_attr, entry.create_system = mode << 16, 3
            archive.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)
    return out.getvalue()
