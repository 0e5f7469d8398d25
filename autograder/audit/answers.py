"""The answers that a course keeps in order to measure its grader."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass

from autograder import catalogue
from autograder.audit.mutants import mutants
from autograder.course import Course
from autograder.errors import UserError


@dataclass(frozen=True)
class Answer:
    kind: str  # "right", "mistake" (from the catalogue), "wrong" (not from it) or "mutant"
    exercise: str  # empty for a whole solution
    id: str
    code: str


def written(course: Course, kind: str) -> Iterator[Answer]:
    """From answers/right*.toml or answers/wrong*.toml, beside the exercises."""
    for path in sorted(course.exercise_folder.glob(f"answers/{kind}*.toml")):
        try:
            for entry in tomllib.loads(path.read_text("utf-8-sig"))["answer"]:
                if (name := entry.get("exercise", "")) in ("", *course.exercises):
                    yield Answer(kind, name, entry["id"], entry["code"])
        except (ValueError, KeyError) as error:
            raise UserError(f"{path} needs [[answer]] tables with id and code: {error}") from None


def mistakes(course: Course) -> Iterator[Answer]:
    for name in course.exercises:
        exercise = catalogue.load(course, name)
        for mistake in exercise.mistakes:
            for source in mistake.sources(name, exercise.params):
                yield Answer("mistake", name, mistake.id, source)


def mutated(course: Course) -> Iterator[Answer]:
    for name in course.exercises:
        for change, code in dict.fromkeys(mutants(course.solution(name))):
            yield Answer("mutant", name, change, code)
