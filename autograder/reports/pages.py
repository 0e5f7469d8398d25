"""Fill a template. All that goes into one is escaped, unless a filter here has made it."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from boostlab import display

if TYPE_CHECKING:
    from jinja2 import Environment

TEMPLATES = Path(__file__).parent / "templates"


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def counted(count: int, thing: str) -> str:
    return f"1 {thing}" if count == 1 else f"{count:,} {thing}s"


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
    from markupsafe import Markup

    environment.globals.update(verdict_style=Markup(display.STYLE), sign=display.sign)
    environment.tests.update(short=lambda verdict: verdict.score < verdict.max_score)
    environment.filters.update(
        address=_address,
        counted=counted,
        number=lambda value: f"{round(value, 2):g}",
        points=display.score,
        words=lambda text: Markup(display.words(text)),
        findings=lambda verdict: Markup(display.findings(verdict)),
    )
    return environment
