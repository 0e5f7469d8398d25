"""The wrong answers that are made from an assignment's own mistakes and solutions."""

from collections.abc import Iterator

from autograder.assignment import Assignment
from autograder.audit.mutants import mutants
from autograder.cases.answers import Answer
from autograder.cases.catalogue import Exercise


def in_files(assignment: Assignment) -> list[str]:
    """The exercises whose solutions are in solutions/, and not only in a notebook."""
    return [name for name in assignment.exercises if name in assignment.solution_modules.answers]


def mistakes(assignment: Assignment) -> Iterator[Answer]:
    for name in assignment.exercises:
        for form in Exercise(assignment, name).forms:
            yield Answer("mistake", name, form.mistake.id, form.source)


def mutated(assignment: Assignment) -> Iterator[Answer]:
    for name in in_files(assignment):
        for mutant in {each.code: each for each in mutants(assignment.solution(name))}.values():
            yield Answer("mutant", name, "  =>  ".join(mutant.change), mutant.code)
