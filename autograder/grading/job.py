"""The job that is run for each attempt, in this process, in a pool or on a cluster."""

import atexit
import threading
import traceback
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.cases import store
from autograder.course import Course
from autograder.errors import UserError, is_disk_full
from autograder.grading import answer_hashes
from autograder.grading.judge import Judge
from autograder.grading.leftovers import Leftovers
from autograder.intake import Ambiguous, Attempt, Copy, Handout, choose
from autograder.marks.result import BLANK, Result
from autograder.notebook import missing_files
from autograder.notebook.answers import Answers
from autograder.notebook.source import Notebook
from autograder.sandbox.client import Sandbox
from boostlab import display
from boostlab.cells import Unreadable
from boostlab.marking import not_started
from boostlab.verdict import Verdict

MAX_REPAIRS = 60
MAX_PLACES = 10
NOT_IN_ITS_CELL = "The answer's own cell is not filled in. The answer may be in:"


@dataclass(frozen=True)
class Context:
    root: Path  # of the course
    assignment: str
    cases: Path  # a folder of fresh ones
    handouts: tuple[Handout, ...]  # of the whole course, so that other work is known as such
    secrets: tuple[Path, ...] = ()
    trust: bool = False


@dataclass(frozen=True)
class Task:
    student: str
    attempt: Attempt
    take_best: bool = False  # of several different files


@dataclass
class _Marked:
    """One file, as an answer to one notebook."""

    name: str
    verdicts: list[Verdict]
    answers: dict[str, str]
    repairs: list[str]
    left: Leftovers  # in the working folder, by this notebook and those before it

    @property
    def rank(self) -> tuple[float, int]:
        written = sum(answer != BLANK for answer in self.answers.values())
        return sum(verdict.score for verdict in self.verdicts), written


class Grader:
    """Keeps a sandbox warm from one attempt to the next."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.assignment = Course(context.root).assignment(context.assignment)
        self.judge: Judge | None = None

    def grade(self, task: Task) -> Result:
        result = Result.blank(self.assignment, task.student, task.attempt.identity)
        try:
            self._fill(result, task)
        except Unreadable as error:
            return result.without_mark("unreadable", str(error))
        except Ambiguous as error:
            return result.without_mark("held", str(error))
        except UserError:
            raise
        except Exception as error:
            self.close()
            if isinstance(error, OSError) and is_disk_full(error):
                raise UserError.of_file(error) from None
            result.flags = [traceback.format_exc()]
            return failed(result, error)
        return result

    def _fill(self, result: Result, task: Task) -> None:
        self.start()  # it loads while the files are read
        attempt, notebooks = task.attempt, self.assignment.notebooks
        choice = choose(attempt, self.assignment.name, self.context.handouts, task.take_best)
        if choice.damaged and len(choice.copies) < len(notebooks):
            raise Unreadable("; ".join(choice.damaged))
        marked, left = {}, Leftovers()
        for name, notebook in notebooks.items():
            marked[name] = self._best(notebook, choice.copies.get(name, []), attempt, left)
            left = marked[name].left
        parts = marked.values()
        result.files = {notebook: part.name for notebook, part in marked.items() if part.name}
        result.file = next(iter(result.files.values()))
        repairs = [*choice.repairs, *(repair for part in parts for repair in part.repairs)]
        result.repairs = list(dict.fromkeys(repairs))[:MAX_REPAIRS]
        result.answers = {name: answer for part in parts for name, answer in part.answers.items()}
        result.exercises = [verdict for part in parts for verdict in part.verdicts]
        result.score = round(sum(verdict.score for verdict in result.exercises), 2)
        handed_in = [verdict for part in parts if part.name for verdict in part.verdicts]
        result.solutions_fail = self.start().control.shared_with(handed_in)
        result.flags = [f"{v.name}: {v.flag}" for v in result.exercises if v.flag]

    def _best(
        self, notebook: Notebook, copies: list[Copy], attempt: Attempt, left: Leftovers
    ) -> _Marked:
        if not copies:
            return _missing(notebook, left)
        marked = [self._mark(notebook, copy, attempt, replace(left)) for copy in copies]
        return max(marked, key=lambda each: each.rank)

    def _mark(self, notebook: Notebook, copy: Copy, attempt: Attempt, left: Leftovers) -> _Marked:
        alignment = answer_hashes.align(
            self.assignment, notebook.name, attempt, copy.name, copy.cells
        )
        verdicts = self.start().mark_aligned(alignment, notebook.questions, left)
        answers = Answers(alignment).by_question()
        for verdict in verdicts:
            if places := answers[verdict.name].elsewhere[:MAX_PLACES]:
                verdict.message = f"{NOT_IN_ITS_CELL} {'; '.join(places)}."
                verdict.notes.append(verdict.message)
        repairs = [*alignment.repairs, *missing_files.repairs(alignment.files)]
        return _Marked(copy.name, verdicts, answer_hashes.hashes(answers), repairs, left)

    def start(self) -> Judge:
        if not self.judge:
            context, assignment = self.context, self.assignment
            sandbox = Sandbox(assignment, [context.cases, *context.secrets], context.trust)
            try:  # while the sandbox loads
                self.judge = Judge(assignment, store.read(assignment, context.cases), sandbox)
            except BaseException:
                sandbox.close()
                raise
        return self.judge

    def close(self) -> None:
        if self.judge:
            self.judge.close()
        self.judge = None


def failed(result: Result, error: BaseException) -> Result:
    return result.without_mark("error", f"the grader failed: {error!r}")


def _missing(notebook: Notebook, left: Leftovers) -> _Marked:
    problem, verdicts = f"{notebook.path.name} was not handed in", []
    for question in notebook.questions:
        verdict = Verdict(question.name, 0.0, question.points, "by hand")
        if not question.by_hand:
            verdict = not_started(question.name, question.points, f"{problem}.")
            verdict.message = display.explanation(verdict)
        verdicts.append(verdict)
    return _Marked("", verdicts, {verdict.name: BLANK for verdict in verdicts}, [problem], left)


_graders: dict[tuple[Context, int], Grader] = {}
moved: dict[Context, Context] = {}  # on a cluster's worker: where its copy of the course is


def grade(context: Context, task: Task) -> Result:
    """What an executor runs. Each worker thread has a Grader of its own."""
    key = moved.get(context, context), threading.get_ident()
    if key not in _graders:
        _graders[key] = Grader(key[0])
    return _graders[key].grade(task)


@atexit.register
def release(context: Context | None = None) -> None:
    """Close the graders for this context, or all."""
    for key in [key for key in _graders if context in (None, key[0])]:
        _graders.pop(key).close()
