"""The marking pages, and the pieces that their script asks for. All text in them is escaped."""

from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from autograder.marking import holds, piles
from autograder.marking.piles import Response, Share
from autograder.marking.view import View
from autograder.marks.decisions import TOTAL
from autograder.marks.final import Cause
from autograder.marks.history import signature
from autograder.marks.remedies import remedy
from autograder.reports import pages, rendering
from boostlab import display

HERE = Path(__file__).parent
MOST_STEPS = 50  # on one page of the history


def render(template: str, view: View, **values: Any) -> str:
    return _environment().get_template(template).render(values, view=view)


def overview(view: View, markers: dict[str, list[str]], notes: list[str]) -> str:
    progress = view.progress()
    return render(
        "overview.html",
        view,
        by_hand=[each for each in progress if each.prompt.question.by_hand or each.held],
        to_review=[each for each in progress if not (each.prompt.question.by_hand or each.held)],
        final=sum(each.final.score is not None for each in view.standings.values()),
        shared=holds.shared(view),
        held=holds.of_whole_work(view),
        settled=holds.settled(view),
        markers=markers,
        notes=notes,
    )


def history(view: View, skip: int) -> str:
    steps = view.steps()
    undone = {made[0].undoes for made in steps}
    older = skip + MOST_STEPS if len(steps) > skip + MOST_STEPS else 0
    shown = steps[skip : skip + MOST_STEPS]
    return render("history.html", view, steps=shown, undone=undone, older=older)


def student(view: View, name: str) -> str:
    standing, ledgers = view.standing(name), view.folder.ledgers
    whole = [hold for hold in standing.final.holds if hold.question in ("", TOTAL)]
    by_command = (Cause.ERROR, Cause.OUTDATED, Cause.NO_ZONE)
    return render(
        "student.html",
        view,
        standing=standing,
        holds=[(h, remedy(h, standing, view.folder.path) * (h.cause in by_command)) for h in whole],
        candidates=holds.candidates(view, standing),
        choices=ledgers[name].record.choices if name in ledgers else [],
        total=view.response(name, TOTAL),
    )


def question(view: View, name: str, share: Share) -> str:
    view.question(name)
    found = piles.piles(filter(share.has, view.responses(name)))
    start = {
        "question": name,
        "share": vars(share),
        "piles": [[each.student for each in pile] for pile in found],
    }
    prompt = view.prompts[name]
    return render("question.html", view, prompt=prompt, share=share, start=start)


def progress(view: View, name: str, share: Share) -> dict:
    everyone = view.responses(name)
    own, holders = [*filter(share.has, everyone)], view.holders(name)
    still_open = piles.piles(each for each in own if each.is_open)
    return {
        "open": [[each.student for each in pile] for pile in still_open],
        "openInAll": sum(each.is_open for each in everyone),
        "rubric": [
            {"item": vars(item), "html": rendering.markdown(item.words), "count": holders[item.id]}
            for item in view.history.rubric(name)
        ],
    }


def pile(view: View, name: str, students: list[str]) -> dict:
    """Those who are still like the first. The `rest` have since been marked or resubmitted."""
    found = [view.response(student, name) for student in students]
    alike = [each for each in found if each.pile == found[0].pile]
    by_answer = defaultdict(list)
    for each in alike:
        by_answer[each.version].append(each)
    variants = sorted(by_answer.values(), key=len, reverse=True)
    first = answer(view, variants[0][0])
    html = render("pile.html", view, variants=variants, size=len(alike), first=Markup(first))
    rest = [each.student for each in found if each.pile != found[0].pile]
    return {"html": html, "rest": rest} | marked(alike)


def marked(alike: list[Response]) -> dict:
    first, mark = alike[0], alike[0].mark
    counts = first.question.name in first.standing.final.marks
    status = f"Marked {signature(mark.marker, mark.time)}" if mark else ""
    if mark and mark.extra:
        status += f", with {mark.extra:g} of extra credit"
    return {
        "seen": {each.student: each.seen for each in alike},
        "isOpen": first.is_open,
        "points": mark.points if mark and counts else None,
        "automatic": first.standing.final.scores.get(first.question.name),
        "items": [item.id for item in mark.items] if mark and counts else [],
        "comment": first.comment,
        "status": status,
    }


def answer(view: View, response: Response) -> str:
    return render("answer.html", view, response=response, shown=view.answer(response))


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([HERE / "templates", HERE / "static", pages.TEMPLATES]),
        undefined=jinja2.StrictUndefined,
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(verdict_style=Markup(display.STYLE), signature=signature)
    environment.filters.update(
        counted=pages.counted,
        number=lambda value: f"{round(value, 2):g}",
        staff_findings=pages.staff_findings,
    )
    return environment
