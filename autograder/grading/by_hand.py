"""Show what the code of an answer that a person marks prints and draws."""

from autograder.grading.reruns import Reruns, report_of
from autograder.grading.runner import NO_STAND_INS
from autograder.notebook import outputs
from autograder.notebook.alignment import Alignment
from autograder.notebook.matching import is_unmarked_script
from autograder.notebook.source import Question

MAX_SIZE = 4_000_000  # characters of outputs, for one notebook


def positions(alignment: Alignment, question: Question) -> list[int]:
    """The restored cells around a question. There are none unless the student wrote code there."""
    if is_unmarked_script(alignment.program.all_cells):  # no cell says where a figure ends
        return []
    around, reached, added = _around(alignment, question), -1, set()
    for match in alignment.matches:
        if match.index is not None:
            reached = match.index
        elif reached in around:
            added.add(match.cell.place)
    found = {
        position: each
        for position, each in enumerate(alignment.restored.cells)
        if each.index in around or each.cell.place in added
    }
    theirs = [each.cell for each in found.values() if not each.is_ours]
    return list(found) if any(map(alignment.originals.is_changed, theirs)) else []


def _around(alignment: Alignment, question: Question) -> range:
    """Our cells from the question before to the next answer. A task's own answer is below it."""
    ours, index = alignment.originals.cells, question.index
    stops = [each.index for each in alignment.notebook.questions]
    start = max((stop for stop in stops if stop < index), default=-1) + 1
    if ours[index].is_answer:
        stops += [number for number, each in enumerate(ours) if each.is_answer]
    return range(start, min((stop for stop in stops if stop > index), default=len(ours)))


def outputs_of(reruns: Reruns, positions: list[int], keeper: outputs.Keeper) -> outputs.Outputs:
    found = outputs.Outputs()
    for position in positions:
        place = reruns.runs.restored.cells[position].cell.place
        outcome = reruns.as_released(position, NO_STAND_INS)
        found.setdefault(place, []).extend(keeper.kept(report_of(outcome, place).outputs))
        if outcome.error:
            found[place].append(outputs.error(f"In the grader's run, this cell {outcome.error}\n"))
    return found
