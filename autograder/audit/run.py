"""Put each answer into the solved notebook, and grade it as a student's would be."""

import tempfile
from concurrent.futures import as_completed
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path

from autograder import processes, store
from autograder.audit import answers
from autograder.audit.answers import Answer
from autograder.course import Course
from autograder.judge import Judge
from autograder.sandbox.client import Sandbox
from boostlab.cells import Cell
from boostlab.program import Program

CHUNK = 20


@dataclass
class Finding:
    answer: Answer
    seed: int | str
    failed: dict[str, str | None]  # the exercises that failed, each with the mistake named
    problem: str


def audit(course: Course, seeds: int, with_mutants: bool, jobs: int | None) -> list[Finding]:
    """On the public cases, the course's hidden ones, and those of further seeds."""
    kept = [*answers.written(course, "right"), *answers.written(course, "wrong")]
    kept += answers.mistakes(course)
    with tempfile.TemporaryDirectory() as aside:
        folders: dict[int | str, Path] = {course.seed: store.hidden_folder(course)}
        folders |= {course.seed + n: Path(aside, str(n)) for n in range(1, seeds)}
        is_fresh = not store.stale(course, store.PUBLIC, store.public_folder(course))
        folders[store.PUBLIC] = store.public_folder(course) if is_fresh else Path(aside, "public")
        for seed, folder in folders.items():
            store.refresh(course, seed, folder)
        trials = list(product(folders, _chunks(kept)))
        if with_mutants:
            trials += product([course.seed], _chunks(list(answers.mutated(course))))
        with processes.pool(len(trials), jobs) as pool:
            work = [pool.submit(_try, course.root, folders[s], s, chunk) for s, chunk in trials]
            for done in processes.progress(as_completed(work), len(work), "Auditing"):
                done.result()
    return [finding for done in work for finding in done.result()]


def _chunks(items: list[Answer]) -> list[list[Answer]]:
    return [items[start : start + CHUNK] for start in range(0, len(items), CHUNK)]


def solved_with(course: Course, answer: Answer) -> Program:
    """The answer takes the place of the solutions that it defines."""
    replaced = Program([Cell(answer.code)], course.functions).answers
    cells = [
        Cell(course.solution(name), place=name) for name in course.functions if name not in replaced
    ]
    return Program([*cells, Cell(answer.code, place="the answer")], course.functions)


@cache
def _judge(root: Path) -> Judge:
    course = Course(root)
    cases = store.read(course, store.hidden_folder(course))
    return Judge(course, cases, Sandbox.for_own_code(course), shrink=False)


def _try(root: Path, cases: Path, seed: int | str, chunk: list[Answer]) -> list[Finding]:
    judge, findings = _judge(root), []
    judge.use(store.read(judge.course, cases))
    for answer in chunk:
        program = solved_with(judge.course, answer)
        own = {i for i, cell in enumerate(program.cells) if cell.place == "the answer"}
        touched = {name for name in program.answers if own.intersection(program.needed(name))}
        if answer.exercise and (answer.kind == "mutant" or seed == store.PUBLIC):
            touched = {answer.exercise}
        failed = [v for v in judge.mark(program, touched) if v.status != "passed"]
        problem = failed[0].problem if failed else ""
        findings.append(Finding(answer, seed, {v.name: v.mistake for v in failed}, problem))
    return findings
