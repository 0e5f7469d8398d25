"""Fill a template. All that goes into one is escaped, unless a filter here has made it."""

from dataclasses import replace
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from markupsafe import Markup

from autograder.reports import rendering
from boostlab import display
from boostlab.verdict import Verdict

if TYPE_CHECKING:
    from jinja2 import Environment

TEMPLATES = Path(__file__).parent / "templates"


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def counted(count: int, thing: str) -> str:
    return f"1 {thing}" if count == 1 else f"{count:,} {thing}s"


def time(text: str) -> str:
    """A time of handing in, with its zone only if the source gave one."""
    try:
        return f"{datetime.fromisoformat(text):%Y-%m-%d %H:%M %Z}".strip()
    except ValueError:
        return text


def staff_findings(verdict: Verdict) -> Markup:
    """With what is hidden from the student. No page that a student gets may use this."""
    if verdict.for_staff not in ("", verdict.problem) and not verdict.disputed:
        notes = [*verdict.notes, f"The student is told: {verdict.problem} {verdict.hint}".strip()]
        verdict = replace(verdict, problem=verdict.for_staff, hint="", notes=notes)
    return Markup(display.findings(verdict))


def _address(student: str) -> str:
    return f"students/{quote(student, safe='', errors='replace')}/feedback.html"


@cache
def _environment() -> "Environment":
    import jinja2  # slow to import

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        undefined=jinja2.StrictUndefined,
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(verdict_style=Markup(display.STYLE))
    environment.filters.update(
        address=_address,
        counted=counted,
        number=lambda value: f"{round(value, 2):g}",
        percent=lambda share: f"{100 * share:.0f}%",
        time=time,
        markdown=rendering.markdown,
        words=lambda text: Markup(display.words(text)),
        staff_findings=staff_findings,
        findings=lambda verdict: Markup(display.findings(verdict)),
    )
    return environment
