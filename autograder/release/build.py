"""Build the release aside, prove it, and only then swap it in."""

import io
import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from contextlib import closing
from pathlib import Path

from autograder import files, store
from autograder.course import ASSIGNMENT, Course
from autograder.errors import UserError
from autograder.judge import Judge
from autograder.release import leaks, notebook
from autograder.sandbox.client import Sandbox
from boostlab import display
from boostlab.cells import read_cells
from boostlab.lab import Lab
from boostlab.program import Program


def release(course: Course, check_only: bool = False) -> list[Path]:
    """The files that changed, or with `check_only`, that would."""
    source = json.loads(course.notebook.read_bytes()) if course.cells else {}
    notebook.fill_answers(course, source)
    sets: dict = {course.seed: store.hidden_folder(course), store.PUBLIC: store.public_folder(course)}
    if check_only:
        if stale := [f / f"{n}.json" for s, f in sets.items() for n in store.stale(course, s, f)]:
            return stale
    with tempfile.TemporaryDirectory() as aside:
        root = Path(aside)
        course.copy_to(root)
        # Stock nbgrader would ship public cases, so they reach source/ only with the release.
        store.refresh(course, course.seed, store.hidden_folder(course))
        stage = _stage(Course(root), course, source)
        released = _generate(stage, store.hidden_folder(course))
        generated = {
            course.root / path.relative_to(stage.root): path.read_bytes()
            for path in [stage.notebook, *store.public_folder(stage).iterdir()]
        }
    changed = [path for path, data in generated.items() if _read(path) != data]
    gone = [path for path in store.public_folder(course).glob("*") if path not in generated]
    archive = course.release.with_suffix(".zip")
    is_stale = _contents(course.release) != released or _unzipped(archive) != released
    if not check_only:
        for path in changed:
            files.write(path, generated[path])
        for path in gone:
            path.unlink()
        if is_stale:
            _swap(course.release, released)
            files.write(archive, _zipped(released))
    return changed + gone + [course.release, archive] * is_stale


def _stage(stage: Course, course: Course, source: dict) -> Course:
    public = store.public_folder(stage)
    store.refresh(course, store.PUBLIC, public)
    for path in public.glob("*.json"):
        if path.stem not in course.exercises:
            path.unlink()
    points = {question.name: question.points for question in course.questions if question.checked}
    other = course.max_score - sum(points.values())
    lab = Lab(points, other, course.demonstrations, course.limits.seconds, course.setup)
    files.write(public / "lab.json", json.dumps(vars(lab), indent=1) + "\n")
    notebook.fill_expected(source, stage.source)
    files.write(stage.notebook, notebook.to_json(source))
    return Course(stage.root)


def _generate(stage: Course, cases: Path) -> dict[str, bytes]:
    command = [sys.executable, "-m", "nbgrader", "generate_assignment", ASSIGNMENT, "--no-db"]
    with (
        subprocess.Popen(command, cwd=stage.root, stderr=subprocess.PIPE, text=True) as nbgrader,
        closing(Judge(stage, store.read(stage, cases), Sandbox.for_own_code(stage))) as judge,
    ):
        for verdict in _verdicts(judge, stage.notebook):
            if verdict.status not in ("passed", "by hand"):
                raise UserError(f"The solutions do not get full marks.\n{display.text(verdict)}")
        log = nbgrader.communicate()[1]
        if nbgrader.returncode or not (stage.release / stage.notebook.name).exists():
            raise UserError(f"nbgrader cannot generate the assignment:\n{log[-1500:]}")
        for verdict in _verdicts(judge, stage.release / stage.notebook.name):
            if verdict.score:
                raise UserError(
                    f"The released stub of {verdict.name} earns points. Put its solution between "
                    "### BEGIN SOLUTION and ### END SOLUTION."
                )
    released = _contents(stage.release)
    leaks.check(stage, released)
    return released


def _verdicts(judge: Judge, path: Path) -> list:
    return judge.mark(Program(read_cells(path.name, path.read_bytes()), judge.course.functions))


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _contents(folder: Path) -> dict[str, bytes]:
    paths = [path for path in sorted(folder.rglob("*")) if path.is_file()]
    found = {path.relative_to(folder).as_posix(): path for path in paths}
    litter = ("__pycache__", ".ipynb_checkpoints")
    return {name: p.read_bytes() for name, p in found.items() if not any(w in name for w in litter)}


def _swap(folder: Path, released: dict[str, bytes]) -> None:
    new, old = (folder.with_name(f".{folder.name}.{age}") for age in ("new", "old"))
    for leftover in (new, old):
        shutil.rmtree(leftover, ignore_errors=True)
    for name, data in released.items():
        files.write(new / name, data)
    if folder.exists():
        folder.rename(old)
    new.rename(folder)
    shutil.rmtree(old, ignore_errors=True)


def _zipped(released: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name, data in released.items():
            entry = zipfile.ZipInfo(f"{ASSIGNMENT}/{name}")  # with a fixed date
            entry.external_attr, entry.create_system = 0o100644 << 16, 3
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return out.getvalue()


def _unzipped(path: Path) -> dict[str, bytes]:
    if not zipfile.is_zipfile(path):
        return {}
    with zipfile.ZipFile(path) as archive:
        return {name.partition("/")[2]: archive.read(name) for name in archive.namelist()}
