"""What the audit says about the changes that still get full marks."""

import re
from collections import Counter
from os.path import commonprefix

from autograder.assignment import Assignment
from autograder.audit.evidence import Difference
from autograder.audit.regions import AnswerCell, Change
from autograder.audit.survivors import Findings, Weakness
from autograder.audit.trials import Fate

WIDTH = 70  # of a line of code or a value
LEAD = 30  # characters that are shown before a difference, in one that is too long


def report(found: Findings, assignment: Assignment) -> list[str]:
    lines = []
    for weakness in found.weaknesses:
        lines += [*_weakness(weakness, assignment), ""]
    sections = {
        "The solutions fail these, so no change was judged by them:": [
            f"{question.name}: {' '.join(problem.split())}"
            for question, problem in found.failures.items()
        ],
        "No working test notices if these are left unanswered:": [*map(_place, found.untested)],
        "No small change could be made to these:": [
            _place(answer) for answer in found.tested if not answer.changes
        ],
    }
    for title, items in sections.items():
        if items:
            lines += [title, *(f"  {item}" for item in items), ""]
    return [*lines, *_totals(found)]


def _place(answer: AnswerCell) -> str:
    return f"{answer.notebook}.ipynb, cell {answer.index + 1} ({answer.cell.grade_id})"


def _weakness(weakness: Weakness, assignment: Assignment) -> list[str]:
    answer, function = weakness.answer, weakness.function
    pairs = list(zip(weakness.changes, weakness.evidence.differences))
    unknown = [change for change, difference in pairs if not difference]
    lines = [f"{function}, in {_place(answer)}" if function else _place(answer)]
    if len(unknown) < len(pairs):
        lines.append("  Full marks, with other results:")
    for change, difference in pairs:
        if difference:
            lines += [f"    {_change(change)}", f"      {_difference(difference)}"]
    if unknown:
        lines.append("  Full marks, and not known to be wrong:")
    lines += [f"    {_change(change)}" for change in unknown if not change.is_display]
    if displays := sorted({change.line for change in unknown if change.is_display}):
        where = f"line{'s' * (len(displays) > 1)} {', '.join(map(str, displays))}"
        lines.append(f"    {where}: changes to what is printed or drawn")
    if function in assignment.exercises:
        lines.append("  If one is wrong, let the check draw inputs that show it.")
    elif function and weakness.evidence.arguments != ():
        lines += _suggestion(weakness)
    return lines


def _suggestion(weakness: Weakness) -> list[str]:
    found = weakness.evidence
    driver = ", driver=lambda C, *arguments: C(*arguments).METHOD()" if found.is_class else ""
    advice = "A check to start from" if found.is_usable else "A check to complete"
    return [f"  {advice}:", f"    check({weakness.function}, inputs={found.inputs}{driver})"]


def _change(change: Change) -> str:
    old, new = _excerpts(*change.mutant.change)
    return f"line {change.line}: {old}  =>  {'(left out)' if new == 'pass' else new}"


def _difference(difference: Difference) -> str:
    our_verb, _, ours = difference.solution.partition(" ")
    their_verb, _, theirs = difference.mutant.partition(" ")
    ours, theirs = _excerpts(ours, theirs)
    subject = re.sub(r"(\.\d{3})\d+", r"\1", difference.subject)
    subject = _cut(subject, 0, 2 * WIDTH)
    return f"{subject} {their_verb} {theirs}; with the solution it {our_verb} {ours}"


def _excerpts(one: str, other: str) -> tuple[str, str]:
    is_long = max(len(one), len(other)) > WIDTH
    start = max(0, len(commonprefix([one, other])) - LEAD) if is_long else 0
    return _cut(one, start), _cut(other, start)


def _cut(text: str, start: int, width: int = WIDTH) -> str:
    end = start + width
    return f"{'...' * (start > 0)}{text[start:end]}{'...' * (len(text) > end)}"


def _totals(found: Findings) -> list[str]:
    fates = Counter(found.fates.values())
    tried, survived = len(found.fates), fates[Fate.SURVIVED]
    differ = sum(bool(each) for w in found.weaknesses for each in w.evidence.differences)
    left = sum(len(answer.changes) for answer in found.tested) - tried - len(found.harmless)
    kinds = {
        "Shown to give other results": differ,
        "Not known to be wrong, and perhaps right answers": survived - differ,
    }
    left_out = {
        "Changes that cannot alter a result": len(found.harmless),
        "Changes past the limit of --changes or --quick": left,
        "Cells marked by hand": sum(answer.by_hand for answer in found.answers),
    }
    lines = [f"Changes that still get full marks: {survived} of {tried} tried", *_counts(kinds)]
    if stopped := fates[Fate.STOPPED]:
        lines.append(f"Stopped as far slower than the solutions, and counted as caught: {stopped}")
    if any(left_out.values()):
        lines += ["Left out:", *_counts(left_out)]
    return lines


def _counts(counts: dict[str, int]) -> list[str]:
    return [f"  {what}: {count}" for what, count in counts.items() if count]
