"""Build the zip that Gradescope makes its image from. gradescope_run.py is what runs there."""

import json
from importlib import metadata
from pathlib import Path

from msgspec.structs import replace

import boostlab
from autograder import environment, files, settings, shared_data
from autograder.assignment import Assignment
from autograder.cases import store
from autograder.errors import UserError
from autograder.nbgrader import accepted
from autograder.nbgrader.autograding import CARRIED
from boostlab.environment import project_of, requirements

MEMORY_MB = 768  # Gradescope's default
OWN_MB = 256  # left for the judge, the sandbox and Gradescope's harness
SCRIPTS = ("setup.sh", "run_autograder")
_KIT = Path(__file__).resolve().parents[1]
_NOT_FOR_GRADING = ("nbgrader", "nbclient", "pytest")


def export(
    assignment: Assignment, out: Path, visibility: str = "visible", memory_mb: int = MEMORY_MB
) -> list[str]:
    if out.suffix.lower() != ".zip":
        raise UserError(f"--out {out} must end in .zip, as Gradescope takes a zip.")
    if any(
        map(out.resolve().is_relative_to, [assignment.source.parent, assignment.release.parent])
    ):
        raise UserError(f"The zip holds the solutions, so it cannot go in {out.parent}.")
    store.require_released(assignment)
    limits = replace(
        assignment.limits, memory_mb=min(assignment.limits.memory_mb, memory_mb - OWN_MB)
    )
    options = {"visibility": visibility, "accepted": sorted(accepted.tests_of(assignment))}
    texts = {
        f"course/{settings.NAME}": replace(assignment.settings, limits=limits).to_toml(),
        "options.json": json.dumps(options),
        **{name: (_KIT / "exports" / "templates" / name).read_text("utf-8") for name in SCRIPTS},
        **_requirements(assignment),
    }
    entries = {name: text.encode() for name, text in texts.items()} | _folders(assignment)
    entries[f"course/{CARRIED}"] = assignment.autograding.carried()
    files.write(out, files.zipped(entries, executable=SCRIPTS))
    by_hand = sum(question.points for question in assignment.questions if question.by_hand)
    manual = f", and {by_hand:g} more for manual grading" if by_hand else ""
    return [
        f"Wrote {out}. It holds the solutions, so keep it from students.",
        f"In a container of {memory_mb} MB, an exercise may use {limits.memory_mb:g} MB.",
        f"Next: upload it under Configure Autograder, with {assignment.max_score - by_hand:g} "
        f"autograder points{manual}.",
    ]


def _folders(assignment: Assignment) -> dict[str, bytes]:
    """The assignment, and the packages as they are imported here: from a checkout or a wheel."""
    folders = {f"course/{p}/{assignment.name}": each for p, each in assignment.folders.items()}
    folders |= {f"shared/{name}": each for name, each in _shared(assignment).items()}
    folders |= {"kit/autograder": _KIT, "kit/boostlab": Path(boostlab.__file__).parent}
    return {
        f"{place}/{name}": path.read_bytes()
        for place, folder in folders.items()
        for name, path in files.under(folder).items()
        if not (folder == _KIT and name.startswith("builtin/"))
    }


def _shared(assignment: Assignment) -> dict[str, Path]:
    """By their paths from the course. setup.sh puts them where students' code can read them."""
    shared_data.require_harmless(assignment)
    found = {}
    for entry, folder in shared_data.folders(assignment).items():
        if entry.startswith("~") or Path(entry).is_absolute() or ".." in Path(entry).parts:
            raise UserError(
                f'Gradescope cannot have "{entry}" of shared_data in {settings.NAME}. It can have '
                "a folder inside the course, which is named by its path from there."
            )
        found[Path(entry).as_posix()] = folder
    return found


def _requirements(assignment: Assignment) -> dict[str, str]:
    """What grading and the assignment need, and which versions of it are used here."""
    kit = [line for line in metadata.requires("boostlab") or [] if "extra ==" not in line]
    lines = [line for line in kit if project_of(line) not in _NOT_FOR_GRADING]
    lines += requirements(assignment.source) or environment.imported(assignment)
    versions = {name: environment.version(name) for name in map(project_of, lines)}
    pins = [f"{name}=={version}" for name, version in versions.items() if version]
    return {"requirements.txt": "\n".join(lines) + "\n", "versions.txt": "\n".join(pins) + "\n"}
