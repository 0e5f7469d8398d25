"""Put each answer into the solved notebook, and grade it as a student's would be."""

import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import product
from pathlib import Path

from autograder import importing, pool, progress
from autograder.assignment import Assignment
from autograder.audit.answers import in_files, mistakes, mutated
from autograder.cases import refresh, store
from autograder.cases.answers import Answer, written
from autograder.grading.judge import Judge
from autograder.sandbox.client import Sandbox
from boostlab.cases import Cases
from boostlab.cells import Cell
from boostlab.program import Program
from boostlab.statements import statements

CHUNK = 20


@dataclass
class Audited:
    answer: Answer
    seed: int | str
    failed: dict[str, str | None]  # the exercises that failed, each with the mistake named
    problem: str
    lost: float  # points
    lost_in_check: float = 0  # on the public cases


def has_answers(assignment: Assignment, exercise: str | None) -> bool:
    """Whether there are solutions, checks or answers in files, from which to make the table."""
    names = in_files(assignment)
    names += [name for name in assignment.exercises if name not in assignment.inline]
    names += [each.exercise for kind in ("right", "wrong") for each in written(assignment, kind)]
    return exercise in names if exercise else bool(names)


def audit(
    assignment: Assignment, seeds: int, with_mutants: bool, exercise: str | None, jobs: int | None
) -> list[Audited]:
    """On the public cases, the released hidden ones, and those of further seeds."""
    store.require_released(assignment)
    kept = [*written(assignment, "right"), *written(assignment, "wrong")]
    with importing.working_in(assignment.source):
        kept += mistakes(assignment)
    with tempfile.TemporaryDirectory() as aside:
        folders: dict[int | str, Path] = {assignment.seed: assignment.hidden_cases}
        for seed in range(assignment.seed + 1, assignment.seed + seeds):
            folders[seed] = Path(aside, str(seed))
            refresh.into(assignment, seed, folders[seed])
        folders[store.PUBLIC] = assignment.public_cases
        trials = list(product(folders, _chunks(kept, exercise)))
        if with_mutants:
            trials += product([assignment.seed], _chunks(mutated(assignment), exercise))

        def arguments(number: int) -> tuple:
            seed, chunk = trials[number]
            return assignment.root, assignment.name, folders[seed], seed, chunk

        with pool.local_workers(len(trials) or 1, jobs) as workers:
            finished = workers.finished(_try, range(len(trials)), arguments)
            done = {n: f.result() for n, f in progress.bar(finished, "Auditing", len(trials))}
    findings = [finding for number in sorted(done) for finding in done[number]]
    public = {f.answer: f.lost for f in findings if f.seed == store.PUBLIC}
    return [replace(f, lost_in_check=public.get(f.answer, f.lost)) for f in findings]


def _chunks(answers: Iterable[Answer], exercise: str | None) -> list[list[Answer]]:
    items = [answer for answer in answers if exercise in (None, answer.exercise)]
    return [items[start : start + CHUNK] for start in range(0, len(items), CHUNK)]


def solved_with(assignment: Assignment, answer: Answer) -> Program:
    """The answer takes the place of the solutions that it defines."""
    replaced = Program([Cell(answer.code)], assignment.functions).answers
    modules, solutions = assignment.solution_modules, assignment.solutions
    in_modules = [name for name in assignment.functions if name in modules.answers]
    cells = [Cell(assignment.solution(name), place=name) for name in in_modules]
    cells += solutions.all_cells[len(modules.all_cells) :]  # the notebooks' own, with their imports
    cells = [c for c in cells if not any(s.defines & replaced.keys() for s in statements(c.source))]
    return Program([*cells, Cell(answer.code, place="the answer")], assignment.functions)


@cache
def judge_of(root: Path, name: str) -> Judge:
    assignment = Assignment.at(root, name)
    cases = store.read(assignment, assignment.hidden_cases)
    return Judge(assignment, cases, Sandbox.for_own_code(assignment), shrink=False)


@lru_cache(maxsize=1)  # cases remember how they judged a result, and many answers give the same
def _cases(assignment: Assignment, folder: Path) -> dict[str, Cases]:
    return store.read(assignment, folder)


def _try(root: Path, name: str, cases: Path, seed: int | str, chunk: list[Answer]) -> list[Audited]:
    judge, findings = judge_of(root, name), []
    judge.use(_cases(judge.assignment, cases))
    for answer in chunk:
        program = solved_with(judge.assignment, answer)
        own = {i for i, cell in enumerate(program.cells) if cell.place == "the answer"}
        touched = {name for name in program.answers if own.intersection(program.needed(name))}
        if answer.exercise and (answer.kind == "mutant" or seed == store.PUBLIC):
            touched = {answer.exercise}
        failed = [
            v
            for v in judge.mark(program, touched.intersection(judge.cases))
            if v.status != "passed"
        ]
        problem = failed[0].problem if failed else ""
        lost = sum(v.max_score - v.score for v in failed if v.name == answer.exercise)
        findings.append(Audited(answer, seed, {v.name: v.mistake for v in failed}, problem, lost))
    return findings
