"""Move the files of a format 1 course to where they belong today."""

import json
import re
import shutil
from contextlib import suppress
from pathlib import Path

from autograder import files, settings
from autograder.course import BUILT_IN
from autograder.errors import UserError
from autograder.release.scaffold import TEMPLATES, WORKFLOW
from autograder.upgrade import imports

NAME = "adaboost"  # its only assignment
# The hash of each file of the kit's that a course held, and the fingerprints of the built-in cases.
_SHIPPED = json.loads(Path(__file__).with_name("shipped.json").read_bytes())
_BUILT_IN_SEED = 20270102
_PACKAGE = Path("source", NAME, "boostlab")


def require_free_name(root: Path) -> None:
    """The lab's own files go here."""
    if (lab := root / "source" / NAME / "lab").exists():
        raise UserError(f"The upgrade needs the name {lab}. Rename that, and run it again.")


def move(backup: Path, root: Path, seed: int) -> tuple[list[str], list[str]]:
    """Returns the edits that cannot be carried over, and the exercises whose cases are kept."""
    checks = root / "checks" / NAME
    for name, path in files.under(backup / "autograder" / "exercises").items():
        is_code = path.suffix == ".py"
        files.write(checks / name, imports.rewritten(path) if is_code else path.read_bytes())
    drawn = _move_cases(backup, checks / "cases", seed)
    left, moved = _move_package(backup, root)

    for path in (backup / "solutions").iterdir():
        if path.is_file():
            files.write(root / "solutions" / NAME / path.name, _with_new_paths(path, moved))
            (root / "solutions" / path.name).unlink(missing_ok=True)
    notebook = Path("source", NAME, f"{NAME}.ipynb")
    # On Colab, the setup cell unpacked the package alone.
    text = _with_new_paths(backup / notebook, moved)
    text = text.replace(rb"\"/boostlab/\" in name", rb"\".ipynb\" not in name")
    files.write(root / notebook, text)
    if (backup / WORKFLOW).exists() and _is_as_shipped(backup, backup / WORKFLOW):
        files.write(root / WORKFLOW, (TEMPLATES / WORKFLOW.name).read_bytes())
    return left, drawn


def finish(root: Path) -> None:
    """Give the folder its new number, and remove the old places."""
    path = root / settings.NAME
    if not re.search(r"(?m)^format\b", text := path.read_text("utf-8-sig")):
        line = f"format = {settings.FORMAT}  # of this folder; `boostlab upgrade` changes it"
        files.write(path, f"{line}\n\n{text}")
    for old in (_PACKAGE, "cases", "solutions/__pycache__", "autograder/exercises"):
        shutil.rmtree(root / old, ignore_errors=True)
    with suppress(OSError):  # it holds something of the instructor's
        (root / "autograder").rmdir()


def _move_cases(backup: Path, target: Path, seed: int) -> list[str]:
    """A course that was never released still has the kit's own cases, which are no secret."""
    files.copy_folder(backup / _PACKAGE / "public", target / "public")
    drawn = []
    for path in sorted(backup.glob("cases/*.json")):
        with suppress(ValueError, KeyError, TypeError):  # damaged ones are drawn by `release`
            stored = json.loads(path.read_bytes())
            if seed != _BUILT_IN_SEED and stored["made_from"]["fingerprint"] in _SHIPPED["cases"]:
                stored["made_from"]["seed"] = files.digest(_BUILT_IN_SEED)
            else:
                drawn.append(path.stem)
            files.write(target / path.name, json.dumps(stored))
    return drawn


def _move_package(backup: Path, root: Path) -> tuple[list[str], set[str]]:
    """The subject's files move to lab/, and the engine's go. Returns the names that moved too."""
    lab, left, moved = root / "source" / NAME / "lab", [], set()
    today = files.contents(BUILT_IN / "source" / NAME / "lab")
    for name in [name for name in today if name.startswith("rules/") or name == "__init__.py"]:
        files.write(lab / name, today[name])
    for name, path in files.under(backup / _PACKAGE).items():
        if name.startswith("public/"):
            continue
        kept = path.relative_to(root)
        if name.startswith("rules/") and not _is_as_shipped(backup, path):
            left.append(
                f"{kept} was edited. That changed `check`, but never the marks. To change both, "
                f"make the edit again in {lab.relative_to(root) / 'rules'}."
            )
        elif path.relative_to(backup).as_posix() not in _SHIPPED["files"]:
            files.write(lab / name, path.read_bytes())
            moved.add(name.partition("/")[0])
        elif not _is_as_shipped(backup, path):
            left.append(f"{kept} was edited. It is the kit's code, which a course no longer holds.")
    return left, moved


def _is_as_shipped(root: Path, path: Path) -> bool:
    return _SHIPPED["files"].get(path.relative_to(root).as_posix()) == files.content_digest(path)


def _with_new_paths(path: Path, moved: set[str]) -> bytes:
    data = path.read_bytes()
    for name in moved:
        data = data.replace(f"boostlab/{name}".encode(), f"lab/{name}".encode())
    return data
