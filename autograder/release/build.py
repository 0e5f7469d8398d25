"""Build a release aside, prove it, and only then swap it in."""

import copy
import io
import json
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

import boostlab
from autograder import files, progress
from autograder.assignment import Assignment
from autograder.cases import prepared, refresh, store
from autograder.cases.store import Target
from autograder.errors import UserError
from autograder.release import inline, leaks, notebook, proof, standalone
from autograder.sandbox import preloading
from boostlab import lab


@dataclass
class Release:
    changed: list[Path]  # or, if only checking, what would change
    notes: list[str] = field(default_factory=list)
    is_proved: bool = True
    protection: dict[str, bool] = field(default_factory=dict)  # by plain test

    def lines(self, assignment: Assignment) -> list[str]:
        head = f"The release of {assignment.name} is {'built' if self.changed else 'up to date'}"
        proved = ": the solutions get full marks, the stubs get 0, and no solution code is in it."
        said = [head + (proved if self.is_proved else "."), *(f"Note: {n}" for n in self.notes)]
        for is_protected, how in ((True, "Confirmed apart from"), (False, "Run only beside")):
            if tests := [name for name, has in self.protection.items() if has == is_protected]:
                said.append(f"{how} the student's code: {', '.join(tests)}")
        return [*said, f"Next: give students {os.path.relpath(archive(assignment))}"]


def release(assignment: Assignment, check_only: bool = False) -> Release:
    """One at a time in a course, and each clears up after one that was killed."""
    with files.locked(assignment.root):
        if not check_only:
            _clear_up(assignment)
        return _release(assignment, check_only)


def _clear_up(assignment: Assignment) -> None:
    for folder in (assignment.source, assignment.checks, assignment.release.parent):
        files.remove_drafts(folder.rglob("*.part"))
    for folder in _aside(assignment):
        shutil.rmtree(folder, ignore_errors=True)


def _aside(assignment: Assignment) -> list[Path]:
    """Where the new and the old release lie while they are swapped."""
    return [assignment.release.with_name(f".{assignment.name}.{age}") for age in ("new", "old")]


def _release(assignment: Assignment, check_only: bool) -> Release:
    """A plain assignment is released as nbgrader would release it, so a failed proof is a note."""
    assignment.require_python()
    inline.require_questions(assignment)
    sources = {name: copy.deepcopy(each.content) for name, each in assignment.notebooks.items()}
    for name, source in sources.items():
        notebook.fill_answers(assignment, name, source)
    notebook.number_exercises(sources.values())
    if check_only and (stale := _stale_cases(assignment)):
        return Release(stale)
    built = Release([])
    with tempfile.TemporaryDirectory() as aside:
        stage = assignment.staged(Path(aside))
        _make_cases(assignment, stage)
        released = _build(assignment, stage, sources)
        leaks.check(stage, released)
        if not check_only and (_is_stale(assignment, released) or _lacks_expected(stage, sources)):
            with _noted_if_plain(stage, built):
                for name, source in sources.items():
                    with progress.timer(f"Running {name}.ipynb"):
                        ran = proof.run_as_a_student(assignment, name, source, released)
                    notebook.fill_expected(stage, source, ran)
            if not stage.is_plain:
                released = _build(assignment, stage, sources)
                leaks.check(stage, released)
        prepared.refresh(stage, assignment.root)
        _grade_the_solutions(stage, built)
        made = {assignment.source / each.path.name: each.path for each in stage.notebooks.values()}
        for path in stage.hidden_cases.rglob("*.json"):
            made[assignment.checks / path.relative_to(stage.checks)] = path
        generated = {target: path.read_bytes() for target, path in made.items()}
    changed = [path for path, data in generated.items() if _read(path) != data]
    is_stale = _is_stale(assignment, released)
    if not check_only:
        for path in changed:
            files.write(path, generated[path])
        if is_stale:
            _swap(assignment, released)
        assignment.forget()
        prepared.refresh(assignment, assignment.root)
    built.changed = [*changed, assignment.release, archive(assignment)] if is_stale else changed
    return built


@progress.timer("Grading the solutions")
def _grade_the_solutions(stage: Assignment, built: Release) -> None:
    with _noted_if_plain(stage, built), proof.judge_of(stage) as judge:
        built.protection = judge.protection()
        proof.grade_solutions_and_stubs(judge)


@contextmanager
def _noted_if_plain(assignment: Assignment, built: Release) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        if not assignment.is_plain:
            raise
        built.notes.append(str(error))
        built.is_proved = False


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
        if name in found.problems and found.problems[name] not in lines:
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


@progress.timer("Building")
def _build(assignment: Assignment, stage: Assignment, sources: dict[str, dict]) -> dict[str, bytes]:
    """Make the stage's release from these notebooks, and return its files."""
    from autograder.nbgrader.stock import strip  # nbgrader is slow to import

    for name, source in sources.items():
        if source != assignment.notebooks[name].content:
            files.write(stage.source / f"{name}.ipynb", notebook.to_json(source))
    stage.forget()
    shutil.rmtree(stage.release, ignore_errors=True)
    strip.generate(stage, assignment.root)
    if any(each.uses_kit for each in assignment.notebooks.values()):
        inline.require_released_code(stage)
        for path in stage.release.glob("*.ipynb"):
            notebook.let_run_all_go_on(content := json.loads(path.read_bytes()))
            files.write(path, notebook.to_json(content))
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
        titles, unchecked = (
            notebook.titles(each.content),
            [q for q in each.questions if not q.checked],
        )
        others = [lab.Other(titles[q.index] or q.grade_id, q.points, q.by_hand) for q in unchecked]
        numbers = notebook.answer_numbers(stage.notebooks[each.name].content)
        by_cell = assignment.functions_by_cell(each).items()
        answers = {name: numbers[id] for id, names in by_cell for name in names}
        notebooks[each.path.name] = lab.Notebook(
            points, others, each.demonstrations, each.setup, answers
        )
    libraries = {name.partition(".")[0] for name in preloading.imported_by(assignment)}
    return asdict(lab.Lab(notebooks, assignment.limits.seconds, sorted(libraries)))


def _lacks_expected(stage: Assignment, sources: dict[str, dict]) -> bool:
    return not all(notebook.has_expected(stage, source) for source in sources.values())


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _is_stale(assignment: Assignment, released: dict[str, bytes]) -> bool:
    has_stale_zip = _handed_out(assignment, released) != _unzipped(assignment)
    return has_stale_zip or released != files.contents(assignment.release)


def _handed_out(assignment: Assignment, released: dict[str, bytes]) -> dict[str, bytes]:
    """The files that nbgrader's exchange would give to students."""
    allows = assignment.autograding.is_handed_out
    kept = {name: data for name, data in released.items() if allows(name, len(data))}
    if lost := [name for name in released if name.startswith("boostlab/") and name not in kept]:
        raise UserError(
            f"Students need {lost[0]} for their checks, but nbgrader's CourseDirectory.include or "
            "max_file_size leaves it out. Change that setting."
        )
    return kept


def _unzipped(assignment: Assignment) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(io.BytesIO(_read(archive(assignment)) or b"")) as opened:
            return {name.partition("/")[2]: opened.read(name) for name in opened.namelist()}
    except zipfile.BadZipFile:
        return {}


def _swap(assignment: Assignment, released: dict[str, bytes]) -> None:
    folder, (new, old) = assignment.release, _aside(assignment)
    for name, data in released.items():
        files.write(new / name, data)
    if folder.exists():
        folder.rename(old)
    new.rename(folder)
    shutil.rmtree(old, ignore_errors=True)
    handed_out = _handed_out(assignment, released).items()
    entries = {f"{assignment.name}/{name}": data for name, data in handed_out}
    files.write(archive(assignment), files.zipped(entries, compress=False))
