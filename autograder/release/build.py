"""Build a release aside, prove it, and only then swap it in."""

import copy
import io
import json
import shutil
import tempfile
import zipfile
from dataclasses import asdict
from pathlib import Path

import boostlab
from autograder import files
from autograder.assignment import Assignment
from autograder.cases import refresh, store
from autograder.cases.refresh import Target
from autograder.errors import UserError
from autograder.release import leaks, notebook, proof, standalone, strip
from boostlab import lab


def release(assignment: Assignment, check_only: bool = False) -> list[Path]:
    """The files that changed, or with `check_only`, that would."""
    sources = {name: copy.deepcopy(each.content) for name, each in assignment.notebooks.items()}
    for name, source in sources.items():
        notebook.fill_answers(assignment, name, source)
    notebook.number_exercises(sources.values())
    if check_only and (stale := _stale_cases(assignment)):
        return stale
    with tempfile.TemporaryDirectory() as aside:
        assignment.copy_to(Path(aside))
        stage = Assignment(Path(aside), assignment.name, assignment.settings)
        _make_cases(assignment, stage)
        released = _build(assignment, stage, sources)
        leaks.check(stage, released)
        if not check_only and (_is_stale(assignment, released) or _lacks_expected(stage, sources)):
            for name, source in sources.items():
                ran = proof.run_as_a_student(assignment, name, source, released)
                notebook.fill_expected(stage, source, ran)
            released = _build(assignment, stage, sources)
            leaks.check(stage, released)
        proof.grade_solutions_and_stubs(stage)
        made = [*(n.path for n in stage.notebooks.values()), *stage.hidden_cases.rglob("*.json")]
        generated = {assignment.root / p.relative_to(stage.root): p.read_bytes() for p in made}
    changed = [path for path, data in generated.items() if _read(path) != data]
    is_stale = _is_stale(assignment, released)
    if not check_only:
        for path in changed:
            files.write(path, generated[path])
        if is_stale:
            _swap(assignment, released)
    return [*changed, assignment.release, archive(assignment)] if is_stale else changed


def archive(assignment: Assignment) -> Path:
    return assignment.release.with_name(f"{assignment.name}.zip")


def _case_folders(assignment: Assignment) -> dict[int | str, Path]:
    return {assignment.seed: assignment.hidden_cases, store.PUBLIC: assignment.public_cases}


def _stale_cases(assignment: Assignment) -> list[Path]:
    return [
        folder / f"{name}.json"
        for seed, folder in _case_folders(assignment).items()
        for name in store.stale(assignment, seed, folder)
    ]


def _make_cases(assignment: Assignment, stage: Assignment) -> None:
    old, new = _case_folders(assignment), _case_folders(stage)
    targets = [Target(seed, old[seed], new[seed]) for seed in old]
    found, lines = refresh.refresh(assignment, targets, compare=True), []
    for name in assignment.exercises:
        if name in found.problems:
            lines.append(found.problems[name])
        if name in found.conflicts:
            lines.append(f"In {assignment.checks / name}.py:")
            lines += [f"  {conflict}" for conflict in found.conflicts[name]]
    if found.conflicts:
        lines.insert(0, "These checks and hints do not agree with the solutions as they are now.")
        lines.append(
            "Undo the edit to the solutions, or bring these in line with it: the checks, "
            f"the hints, the lesson, and the right answers in {assignment.checks / 'answers'}."
        )
    if lines:
        raise UserError("\n".join(lines))


def _build(assignment: Assignment, stage: Assignment, sources: dict[str, dict]) -> dict[str, bytes]:
    """Make the stage's release from these notebooks, and return its files."""
    for name, source in sources.items():
        if source != assignment.notebooks[name].content:
            files.write(stage.source / f"{name}.ipynb", notebook.to_json(source))
    shutil.rmtree(stage.release, ignore_errors=True)
    strip.generate(assignment, stage)
    if assignment.exercises or any("boostlab" in n.setup for n in assignment.notebooks.values()):
        _add_package(assignment, stage)
        standalone.pack_into_notebooks(stage.release)
    return files.contents(stage.release)


def _add_package(assignment: Assignment, stage: Assignment) -> None:
    """The kit's own, as it is today, so that an upgrade reaches every course."""
    package = stage.release / "boostlab"
    if package.exists():
        raise UserError(f"{assignment.source / 'boostlab'} has the kit's own name. Rename it.")
    files.copy_folder(Path(boostlab.__file__).parent, package)
    files.write(
        stage.public_cases / "lab.json", json.dumps(_summary(assignment, stage), indent=1) + "\n"
    )
    for name in [*assignment.exercises, "lab"]:
        data = (stage.public_cases / f"{name}.json").read_bytes()
        files.write(package / "public" / f"{name}.json", data)


def _summary(assignment: Assignment, stage: Assignment) -> dict:
    notebooks = {}
    for each in assignment.notebooks.values():
        points = {question.name: question.points for question in each.questions if question.checked}
        other = sum(question.points for question in each.questions if not question.checked)
        numbers = notebook.answer_numbers(stage.notebooks[each.name].content)
        answers = {name: n for name, n in numbers.items() if name in assignment.functions}
        notebooks[each.path.name] = lab.Notebook(
            points, other, each.demonstrations, each.setup, answers
        )
    return asdict(lab.Lab(notebooks, assignment.limits.seconds))


def _lacks_expected(stage: Assignment, sources: dict[str, dict]) -> bool:
    return not all(notebook.has_expected(stage, source) for source in sources.values())


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _is_stale(assignment: Assignment, released: dict[str, bytes]) -> bool:
    return released != files.contents(assignment.release) or released != _unzipped(assignment)


def _unzipped(assignment: Assignment) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(io.BytesIO(_read(archive(assignment)) or b"")) as opened:
            return {name.partition("/")[2]: opened.read(name) for name in opened.namelist()}
    except zipfile.BadZipFile:
        return {}


def _swap(assignment: Assignment, released: dict[str, bytes]) -> None:
    folder = assignment.release
    new, old = (folder.with_name(f".{folder.name}.{age}") for age in ("new", "old"))
    for leftover in (new, old):
        shutil.rmtree(leftover, ignore_errors=True)
    for name, data in released.items():
        files.write(new / name, data)
    if folder.exists():
        folder.rename(old)
    new.rename(folder)
    shutil.rmtree(old, ignore_errors=True)
    entries = {f"{assignment.name}/{name}": data for name, data in released.items()}
    files.write(archive(assignment), files.zipped(entries))
