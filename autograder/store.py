"""Keep drawn cases on disk, and draw them again when what they rest on has changed."""

import ast
import re
from concurrent.futures import as_completed
from functools import cache
from pathlib import Path

import boostlab
from autograder import files, processes
from autograder.course import Course
from boostlab.cases import Cases

PUBLIC = "public"  # the seed of the cases that students receive
_KIT = Path(boostlab.__file__).parent


def hidden_folder(course: Course) -> Path:
    return course.root / "cases"


def public_folder(course: Course) -> Path:
    return course.source / "boostlab" / "public"


def stale(course: Course, seed: int | str, folder: Path) -> list[str]:
    """The exercises whose cases for this seed are not in `folder`."""
    found = {name: _stored(folder, name) for name in course.exercises}
    return [
        name
        for name, stored in found.items()
        if not stored or stored.made_from["fingerprint"] != fingerprint(course, name, seed)
    ]


def refresh(course: Course, seed: int | str, folder: Path) -> None:
    if names := stale(course, seed, folder):
        with processes.pool(len(names)) as pool:
            jobs = [pool.submit(_draw, course.root, name, seed, folder) for name in names]
            for job in processes.progress(as_completed(jobs), len(jobs), "Drawing cases"):
                job.result()


def read(course: Course, folder: Path) -> dict[str, Cases]:
    return {name: Cases.read(folder / f"{name}.json") for name in course.exercises}


def fingerprint(course: Course, name: str, seed: int | str) -> str:
    texts = _texts(course, name)
    used = set(re.findall(r"\w+", "".join(texts))).intersection(course.solutions.answers)
    needed = course.solutions.resolve({name, *used}, len(course.solutions.statements))
    code = sorted(meaning(course.solutions.statements[index].source) for index in needed)
    return files.digest(seed, texts, code, _rules())


def _stored(folder: Path, name: str) -> Cases | None:
    try:
        return Cases.read(folder / f"{name}.json")
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return None


def _texts(course: Course, name: str) -> list[str]:
    """An exercise's file, then the shared ones."""
    paths = [course.exercise_folder / f"{name}.py", *sorted(course.exercise_folder.glob("_*.py"))]
    return [path.read_text("utf-8-sig") for path in paths]


@cache
def meaning(source: str) -> str:
    """Code without its comments, layout and docstring."""
    (node,) = ast.parse(source).body
    if isinstance(node, ast.FunctionDef) and ast.get_docstring(node):
        node.body = node.body[1:]
    return ast.unparse(node)


@cache
def _rules() -> str:
    paths = [_KIT / "cases.py", _KIT / "figures.py", *sorted(_KIT.glob("rules/*.py"))]
    return files.digest([path.read_text("utf-8") for path in paths])


def _draw(root: Path, name: str, seed: int | str, folder: Path) -> None:
    from autograder import catalogue, generate  # hypothesis stays off the grading path

    course = Course(root)
    made_from: dict = {"fingerprint": fingerprint(course, name, seed)}
    exercise = catalogue.load(course, name)
    checks = (course.exercise_folder / f"{name}.py").read_text("utf-8-sig").split("\nMISTAKES")[0]
    data = [text for text in _texts(course, name)[1:] if "import" in text]
    stored = _stored(hidden_folder(course), name)
    smallest = generate.smallest_inputs(
        exercise,
        known=stored.made_from["smallest"] if stored else {},
        key=lambda what: files.digest(what, checks, data),
    )
    drawn = generate.draw(exercise, str(seed), smallest)
    drawn.made_from = made_from | ({} if seed == PUBLIC else {"smallest": smallest})
    files.write(folder / f"{name}.json", drawn.to_json())
