"""The job that is run for each submission, in this process, in a pool or on a cluster."""

import atexit
import threading
import traceback
from dataclasses import dataclass
from pathlib import Path

from autograder import store
from autograder.course import Course
from autograder.errors import UserError
from autograder.intake import Work, choose
from autograder.judge import Judge
from autograder.reports import feedback
from autograder.result import Result
from autograder.sandbox.client import Sandbox
from boostlab.cells import Cell, Unreadable
from boostlab.program import Program

MAX_REPAIRS = 60


@dataclass(frozen=True)
class Settings:
    root: Path  # of the course
    cases: Path  # a folder of fresh ones
    secrets: tuple[Path, ...] = ()
    trust: bool = False


@dataclass
class Graded:
    result: Result
    feedback: str
    data: bytes = b""  # the file that was graded


class Grader:
    """Keeps a sandbox warm from one submission to the next."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.course = settings, Course(settings.root)
        self.judge: Judge | None = None

    def grade(self, work: Work) -> Graded:
        course, data = self.course, b""
        result = Result(work.student, "graded", None, course.max_score, identity=work.identity)
        try:
            judge = self.start()
            chosen = choose(work, self._answered)
            data, result.file, result.identity = chosen.data, chosen.name, chosen.identity
            program = Program(chosen.cells, course.functions)
            if course.functions and not program.answers:
                raise Unreadable(f"{chosen.name} holds none of this assignment's functions")
            result.repairs = (chosen.repairs + program.repairs)[:MAX_REPAIRS]
            result.exercises = judge.mark(program)
            result.score = round(sum(verdict.score for verdict in result.exercises), 2)
            result.flags = [f"{v.name}: {v.flag}" for v in result.exercises if v.flag]
        except Unreadable as error:
            result.status, result.message = "unreadable", str(error)
        except UserError:
            raise
        except Exception as error:
            result.status, result.message = "error", f"the grader failed: {error!r}"
            result.flags = [traceback.format_exc()]
            self.close()
        return Graded(result, feedback.page(result), data)

    def start(self) -> Judge:
        if not self.judge:
            settings, course = self.settings, self.course
            sandbox = Sandbox(course, [settings.cases, *settings.secrets], settings.trust)
            self.judge = Judge(course, store.read(course, settings.cases), sandbox)
        return self.judge

    def close(self) -> None:
        if self.judge:
            self.judge.close()
        self.judge = None

    def _answered(self, cells: list[Cell]) -> int:
        program = Program(cells, self.course.functions)
        return sum(not program.statements[at].is_stub for at in program.answers.values())


_graders: dict[tuple[Settings, int], Grader] = {}
moved: dict[Settings, Settings] = {}  # on a cluster's worker: where its copy of the course is


def grade(settings: Settings, work: Work) -> Graded:
    """What an executor runs. Each worker thread has a Grader of its own."""
    key = moved.get(settings, settings), threading.get_ident()
    if key not in _graders:
        _graders[key] = Grader(key[0])
    return _graders[key].grade(work)


@atexit.register
def release(settings: Settings | None = None) -> None:
    """Close the graders for these settings, or all."""
    for key in [key for key in _graders if settings in (None, key[0])]:
        _graders.pop(key).close()
