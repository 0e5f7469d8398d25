"""The tests that a person has accepted, for the commands that have no results folder."""

from autograder.assignment import Assignment
from autograder.nbgrader import settings


def tests_of(assignment: Assignment) -> frozenset[str]:
    if not settings.may_have_gradebook(assignment.root):
        return frozenset()
    from autograder.nbgrader.gradebook.book import Book  # nbgrader is slow to import
    from autograder.nbgrader.gradebook.decisions import Decided

    with Book.of(assignment.root) as book:
        return Decided(book, assignment).accepted if book.exists else frozenset()
