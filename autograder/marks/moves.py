"""Tell how a regrade or a resubmission has moved each final mark, and why."""

from dataclasses import dataclass, field

from autograder import files, records
from autograder.marks.basis import REASONS
from autograder.marks.folder import ResultsFolder
from autograder.marks.standings import Class, Standing
from autograder.settings import Late

FORMAT = 1
NAME = "finals.json"
MOST_QUESTIONS = 4  # that are named in one line


@dataclass
class Shown:
    """One student's mark, as the pages show it."""

    final: float | None
    scores: dict[str, float]
    automatic: float | None
    basis: dict[str, str]
    decisions: str  # a hash of the hand marks

    @classmethod
    def of(cls, standing: Standing) -> "Shown":
        final, result = standing.final, standing.result
        typed = [(name, mark.points, mark.extra) for name, mark in final.decided.items()]
        return cls(final.score, final.earned, result.score, result.basis, files.digest(typed))


@dataclass
class Published:
    students: dict[str, Shown] = field(default_factory=dict)
    late: str = ""  # a hash of the settings under [late], if there are any


def _policy(late: Late) -> str:
    return "" if late == Late() else files.digest(late)


def _published(folder: ResultsFolder) -> Published:
    path = folder.path / NAME
    return records.read(path, Published, FORMAT, "Delete it.") if path.exists() else Published()


def has_other_policy(folder: ResultsFolder, late: Late) -> bool:
    """Whether the marks were last published under another late policy."""
    return _published(folder).late != _policy(late)


def have_left(folder: ResultsFolder, students: Class) -> set[str]:
    """Those who had a mark here and have none now, such as a student who was made of a file."""
    return set(_published(folder).students).difference(s.student for s in students.standings)


def are_known(folder: ResultsFolder) -> bool:
    return (folder.path / NAME).exists()


def note(folder: ResultsFolder, students: Class, late: Late) -> list[str]:
    """Compare with the marks that were last published. Returns a line for each that moved."""
    path, before, now = folder.path / NAME, _published(folder), Published(late=_policy(late))
    run, lines = folder.last_move + 1, []
    for standing in students.standings:
        student, result = standing.student, standing.result
        new = now.students[student] = Shown.of(standing)
        is_own = result.student == student  # a partner who handed nothing in shares the line
        old = before.students.get(student)
        if is_own and old and (move := _movement(old, new, before.late != now.late)):
            result.moved, result.moved_in = f"{student}: {move}", run
            folder.write(result)
            lines.append(result.moved)
    if now != before or not path.exists():
        records.write(path, now, FORMAT, indent=None)
    return lines


def _movement(old: Shown, new: Shown, has_new_policy: bool) -> str:
    """Nothing, unless a regrade or another late policy has moved a mark that counts."""
    was_regraded = (old.basis, old.automatic) != (new.basis, new.automatic)
    before, after = old.scores, new.scores
    names = [name for name in before if name in after and before[name] != after[name]]
    if not (was_regraded or has_new_policy) or (old.final == new.final and not names):
        return ""
    parts = [f"{name} {before[name]:g} -> {after[name]:g}" for name in names]
    if len(parts) > MOST_QUESTIONS:
        parts[MOST_QUESTIONS:] = ["..."]
    detail = f" ({', '.join(parts)})" if parts else ""

    changed = [key for key in old.basis if old.basis[key] != new.basis.get(key)]
    why = [reason for key, reason in REASONS.items() if key in changed]
    if has_new_policy:
        why.append("the settings under [late] changed")
    why = why or ["it was graded again"]
    if old.decisions != new.decisions:
        why.append("a hand mark changed")
    return f"{text(old.final)} -> {text(new.final)}{detail}, as {' and '.join(why)}"


def text(final: float | None) -> str:
    return "held" if final is None else f"{final:g}"
