"""The wrong answers that are made from an assignment's own mistakes and solutions."""

from collections.abc import Iterator

from autograder.assignment import Assignment
from autograder.audit.mutants import mutants
from autograder.cases.answers import Answer
from autograder.cases.catalogue import Exercise


def mistakes(assignment: Assignment) -> Iterator[Answer]:
    for name in assignment.exercises:
        for form in Exercise(assignment, name).forms:
            yield Answer("mistake", name, form.mistake.id, form.source)


def mutated(assignment: Assignment) -> Iterator[Answer]:
    for name in assignment.exercises:
        for change, code in dict.fromkeys(mutants(assignment.solution(name))):
            yield Answer("mutant", name, change, code)
