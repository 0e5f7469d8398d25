"""When each student's work came and was due, and the penalty that the course's policy sets."""

from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from nbgrader import api
from nbgrader.utils import parse_utc

from autograder import settings
from autograder.assignment import Assignment
from autograder.errors import UserError
from autograder.intake import id_key
from autograder.marks.lateness import ZONE_SPAN, Lateness, daily_penalty
from autograder.marks.result import Result
from autograder.nbgrader.gradebook.book import Book
from autograder.nbgrader.gradebook.stamps import Stamps

Scores = dict[str, float]  # by question
Penalties = dict[str, float | None]  # by notebook


class Deadlines:
    """Students go by the gradebook's ids. Times have no zone and are in UTC, as nbgrader's are."""

    def __init__(
        self, book: Book, assignment: Assignment, stamps: Stamps, students: Collection[str] | None
    ) -> None:
        self.book, self.assignment, self.stamps = book, assignment, stamps
        self.policy = assignment.settings.late
        self.has_plugin = getattr(book.late_policy, "penalty_method", "") != "none"
        self.has_plugin |= "plugin_class" in book.config.AssignLatePenalties
        if self.has_plugin and self.policy.percent_per_day:
            raise UserError(
                f"The course has two late policies: percent_per_day in {settings.NAME}, and a "
                "late-submission plugin in nbgrader's settings. Take one of them out."
            )
        self.due = book.db.query(api.Assignment.duedate).filter_by(name=assignment.name).scalar()
        stored = api.SubmittedAssignment
        rows = book.db.query(stored.student_id, stored.timestamp, stored.extension)
        rows = rows.join(stored.assignment).filter(api.Assignment.name == assignment.name)
        extended = rows.filter(stored.extension.is_not(None))
        self.extensions = {id_key(row.student_id): row.extension for row in extended}
        if students is not None:
            rows = rows.filter(stored.student_id.in_(students))
        self.submissions = {row.student_id: row for row in rows}
        penalty = api.SubmittedNotebook.late_submission_penalty
        rows = book.entries(assignment.name, students, penalty).filter(penalty.is_not(None))
        self.stored = {(student, notebook): points for student, notebook, points in rows}

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.policy.timezone or "UTC")

    def handed_in(self, student: str, result: Result) -> datetime | None:
        """nbgrader's own reader also knows the names of time zones."""
        time = result.identity.time
        with suppress(ValueError, OverflowError):
            if local := _local_time(result):
                return local.replace(tzinfo=self.zone).astimezone(UTC).replace(tzinfo=None)
            if not time and result.identity.lms == "nbgrader":
                receipt = self.book.receipt(
                    result.identity.lms_id, self.assignment.name, "timestamp.txt"
                )
                time = receipt.decode("utf-8-sig").strip()
            if time:
                return parse_utc(time)
        return self.other_time(student)

    def other_time(self, student: str) -> datetime | None:
        """One that nbgrader or a person put into the gradebook. Ours is of some other attempt."""
        if student not in self.submissions or self.stamps.get(student).is_timed:
            return None
        return self.submissions[student].timestamp

    def _times(self, student: str, result: Result) -> tuple[datetime, datetime] | None:
        """When the work came and when it was due, if both are known."""
        if not self.due or not (time := self.handed_in(student, result)):
            return None
        own = self.submissions[student].extension if student in self.submissions else None
        # One that was given before the work came may have the id in another case.
        return time, self.due + (own or self.extensions.get(id_key(student), timedelta()))

    def lateness(self, student: str, result: Result, scores: Scores) -> Lateness:
        def cost(late: timedelta) -> float:
            due = self._by_policy(student, scores, late).items()
            return sum(self.penalty(student, notebook, points) or 0 for notebook, points in due)

        if not (times := self._times(student, result)):
            return Lateness(cost(timedelta()))
        time, due = times
        if _local_time(result) and not self.policy.timezone:
            least, most = (cost(time - due + shift) for shift in ZONE_SPAN)
            if result.identity.assumes_utc:
                return Lateness(cost(time - due), assumes_utc=least != most)
            return Lateness(least, needs_zone=least != most)
        if time <= due:
            return Lateness(cost(timedelta()))
        return Lateness(cost(time - due), self._in_zone(time), self._in_zone(due))

    def _in_zone(self, time: datetime) -> datetime:
        return time.replace(tzinfo=UTC).astimezone(self.zone)

    def penalties(self, student: str, result: Result, scores: Scores) -> Penalties:
        times = self._times(student, result)
        return self._by_policy(student, scores, times[0] - times[1] if times else timedelta())

    def _by_policy(self, student: str, scores: Scores, late: timedelta) -> Penalties:
        found: Penalties = dict.fromkeys(self.assignment.notebooks)
        if late <= timedelta():
            return found
        daily = daily_penalty(self.policy.percent_per_day, late, self.assignment.max_score)
        for name, notebook in self.assignment.notebooks.items():
            score = sum(scores.get(question.name, 0) for question in notebook.questions)
            if daily:  # nbgrader keeps a penalty for each notebook, so each bears its share
                penalty = score and daily * score / sum(scores.values())
            else:
                plugin = self.book.late_policy
                penalty = plugin.late_submission_penalty(student, score, late.total_seconds())
            found[name] = None if penalty is None else max(0.0, min(penalty, score))
        return found

    def penalty(self, student: str, notebook: str, due: float | None) -> float | None:
        """A penalty that someone typed into the gradebook stands in place of the one due."""
        stored, stamp = self.stored.get((student, notebook)), self.stamps.get(student)
        is_typed = stored != stamp.penalties.get(notebook) if stamp.basis else not self.has_plugin
        return stored if is_typed and stored is not None else due


def _local_time(result: Result) -> datetime | None:
    """The time of handing in, if the LMS gave it by its own clock and named no zone."""
    with suppress(ValueError):
        time = datetime.fromisoformat(result.identity.time)
        if not time.tzinfo and result.identity.lms != "nbgrader":
            return time
    return None
