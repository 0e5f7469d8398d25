"""Show a verdict as plain text or as HTML."""

import re
from html import escape

from . import svg
from .verdict import Verdict

# Colours are the page's own or see-through, so this suits light and dark themes alike.
STYLE = """
.bl{--c:#8b8b8b;border-left:4px solid var(--c);background:rgba(128,128,128,.07);
 padding:.5em .9em;border-radius:4px;line-height:1.45;max-width:62em;overflow-wrap:anywhere}
.bl.passed{--c:#2da44e}.bl.failed{--c:#e5484d}.bl.at-risk{--c:#d99a00}
.bl.waiting,.bl.not-run{--c:#4c8dd6;border-left-style:dashed}
.bl .bl-head{display:flex;flex-wrap:wrap;justify-content:space-between;gap:0 1em;font-weight:600}
.bl .bl-head>:last-child{white-space:nowrap}
.bl .bl-yes{color:#2da44e}.bl .bl-no{color:#e5484d}
.bl .bl-text{margin:.45em 0;white-space:pre-wrap}
.bl .bl-hint{background:rgba(232,170,12,.17);padding:.35em .6em;border-radius:4px}
.bl .bl-soft{opacity:.75;font-size:.92em}
.bl .bl-row{display:flex;flex-wrap:wrap;gap:.6em 1.6em;align-items:flex-start;margin:.4em 0}
.bl .bl-row>div{max-width:100%;overflow-x:auto}
.bl div table{border-collapse:collapse;margin:0;font-size:.9em;table-layout:auto}
.bl div table :is(td,th){padding:.12em .6em;text-align:right;overflow-wrap:normal;
 border-bottom:1px solid rgba(128,128,128,.3)}
.bl div table th{white-space:nowrap}
.bl div table tbody tr:nth-child(n){background:none}
.bl div table tbody tr.bl-off{background:rgba(229,72,77,.2);font-weight:600}
.bl .bl-row .bl-soft{max-width:24em}
.bl .bl-list table :is(td,th):first-child{text-align:left}
.bl .bl-figure{width:320px}.bl svg{max-width:100%;height:auto}
.bl svg.bl-paper{background:#fff;color:#000;border-radius:4px}
.bl div code,.bl .bl-call{background:rgba(128,128,128,.14);border-radius:3px;padding:.05em .25em}
.bl .bl-call{font:.85em/1.45 ui-monospace,Menlo,Consolas,"DejaVu Sans Mono",monospace;
 margin:.2em 0;padding:.4em .6em;max-height:9em;overflow-y:auto;white-space:pre-wrap;
 -webkit-user-select:all;user-select:all}
/* JupyterLab paints the line that stops a cell red, but waiting is no failure. */
.jp-OutputArea:has(.bl.waiting) .jp-RenderedText[data-mime-type$=stderr]{background:none}
"""
SIGNS = {"passed": "✓", "failed": "✗", "waiting": "…", "not run": "▷", "at risk": "!"}
LONG_CALL = 2_000  # characters, past which a call would swamp plain text


def sign(verdict: Verdict) -> str:
    return SIGNS.get(verdict.status, "○")


def printable(line: str) -> str:
    """With control characters spelt out, so that they cannot act on a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)


def score(verdict: Verdict) -> str:
    points = f"{verdict.score:g} / {verdict.max_score:g}"
    if verdict.status == "by hand":
        return f"marked by hand, {verdict.max_score:g} points"
    if verdict.status == "not started":
        return f"not started, {points}"
    states = {
        "waiting": f"waiting for {verdict.waits_for}",
        "not run": "its cell has not been run",
        "at risk": "the grader may not accept it",
    }
    return states.get(verdict.status, points)


def explanation(verdict: Verdict) -> str:
    """All that there is to say, as plain text."""
    lines = [verdict.problem, f"Hint: {verdict.hint}" if verdict.hint else "", *verdict.notes]
    if example := verdict.example:
        lines += ["Smallest failing input:", *example["settings"]]
        lines += [_text_table(table) for table in example["tables"]]
        if len(example["call"]) > LONG_CALL:
            lines.append("The call that repeats this is long. Copy it from the feedback page.")
        elif example["call"]:
            lines.append(f"Try it: {example['call']}")
    return "\n".join(filter(None, lines))


def text(verdict: Verdict) -> str:
    lines = [f"{verdict.name}: {score(verdict)}"]
    lines += [f"  [{'ok' if held else 'NO'}] {what}" for what, held in _checks(verdict)]
    return "\n".join(filter(None, [*lines, explanation(verdict)]))


def _checks(verdict: Verdict) -> list[tuple[str, bool]]:
    """While the ordinary case fails, the edge cases earn nothing and would only mislead."""
    checks = list(verdict.checks.items()) if verdict.status == "failed" else []
    if len(checks) > 1 and not checks[0][1] and not verdict.score:
        others = (
            "other check counts" if len(checks) == 2 else f"{len(checks) - 1} other checks count"
        )
        return [(f"{checks[0][0]} (the {others} once this passes)", False)]
    return checks


def _text_table(table: dict) -> str:
    rows = [table["head"], *table["rows"]]
    widths = [max(map(len, column)) for column in zip(*rows)]
    lines = [
        "  " + "  ".join(map(str.rjust, row, widths)) + ("  <-" if index in table["marked"] else "")
        for index, row in enumerate(rows, -1)
    ]
    return "\n".join(lines + [f"  {remark}" for remark in _remarks(table)])


def _remarks(table: dict) -> list[str]:
    more = f"and {table['more']} more" if table["more"] else ""
    return [remark for remark in (more, table.get("caption")) if remark]


def html(verdict: Verdict) -> str:
    """A fragment that needs STYLE on its page. All text in it is escaped."""
    status = verdict.status.replace(" ", "-") if verdict.status in SIGNS else ""
    return (
        f'<div class="bl {status} tex2jax_ignore mathjax_ignore"><div class="bl-head">'
        f"<span>{sign(verdict)} {escape(verdict.name)}</span>"
        f"<span>{escape(score(verdict))}</span></div>{findings(verdict)}</div>"
    )


def findings(verdict: Verdict) -> str:
    """What stands under the heading, for an element of the class `bl`."""
    parts = []
    for what, held in _checks(verdict):
        mark = '<span class="bl-yes">✓</span>' if held else '<span class="bl-no">✗</span>'
        parts.append(f'<div class="bl-soft">{mark} {words(what)}</div>')
    if verdict.problem:
        parts.append(f'<div class="bl-text">{words(verdict.problem)}</div>')
    if verdict.hint:
        parts.append(f'<div class="bl-text bl-hint"><b>Hint.</b> {words(verdict.hint)}</div>')
    parts += [f'<div class="bl-text bl-soft">{words(note)}</div>' for note in verdict.notes]
    if verdict.example:
        parts.append(example_html(verdict.example))
    return "".join(parts)


def _total(verdicts: list[Verdict]) -> str:
    return f"{sum(v.score for v in verdicts):g} / {sum(v.max_score for v in verdicts):g}"


def summary_text(verdicts: list[Verdict], notes: list[str]) -> str:
    lines = [f"{verdict.name:26}{score(verdict)}" for verdict in verdicts]
    return "\n".join([*lines, f"{'Points so far':26}{_total(verdicts)}", *notes])


def summary_html(verdicts: list[Verdict], notes: list[str], is_whole: bool = True) -> str:
    """It is green only if these verdicts are the whole notebook's."""
    rows = [[f"{sign(v)} {v.name}", score(v)] for v in verdicts]
    half, failed = (len(rows) + 1) // 2, [v.status == "failed" for v in verdicts]
    tables = ""
    for part in (slice(half), slice(half, None)):
        marked = [index for index, fails in enumerate(failed[part]) if fails]
        head = ["exercise", "points"]
        tables += _html_table({"head": head, "rows": rows[part], "marked": marked, "more": 0})
    done = is_whole and all(verdict.status == "passed" for verdict in verdicts)
    status = "passed" if done else ""
    return (
        f'<div class="bl {status}"><div class="bl-head"><span>Points so far</span>'
        f'<span>{_total(verdicts)}</span></div><div class="bl-row bl-list">{tables}</div>'
        + "".join(f'<div class="bl-text">{words(note)}</div>' for note in notes)
        + "</div>"
    )


def example_html(example: dict) -> str:
    blocks = [_html_table(table) for table in example["tables"]]
    if picture := example["picture"]:
        caption = f'<div class="bl-soft">{escape(picture["caption"])}</div>'
        blocks.append(f'<div class="bl-figure">{svg.draw(picture)}{caption}</div>')
    settings = " ".join(f"<code>{escape(setting)}</code>" for setting in example["settings"])
    call = ""
    if example["call"]:
        call = (
            '<div class="bl-soft">To try it, paste this into a cell:</div>'
            f'<div class="bl-call">{escape(example["call"])}</div>'
        )
    row = f'<div class="bl-row">{"".join(blocks)}</div>' if blocks else ""
    return f'<div class="bl-text"><b>Smallest failing input</b> {settings}</div>{row}{call}'


def _html_table(table: dict) -> str:
    head = "".join(f"<th>{escape(cell)}</th>" for cell in table["head"])
    rows = [
        ('<tr class="bl-off">' if index in table["marked"] else "<tr>")
        + "".join(f"<td>{escape(cell)}</td>" for cell in row)
        + "</tr>"
        for index, row in enumerate(table["rows"])
    ]
    more = "".join(f'<div class="bl-soft">{escape(remark)}</div>' for remark in _remarks(table))
    body = f"<thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody>"
    return f"<div><table>{body}</table>{more}</div>"


def words(text: str) -> str:
    return re.sub(r"`([^`\n]+)`", r"<code>\1</code>", escape(text))
