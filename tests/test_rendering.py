"""A student's Markdown is typeset, and can run nothing and load nothing."""

import re
import subprocess
import sys

import pytest
from term import text_of

from autograder.reports import rendering
from autograder.reports.rendering import markdown

PNG = "data:image/png;base64,AAAA"


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("**bold** and `x<y`", "<strong>bold</strong> and <code>x&lt;y</code>"),
        (r"$\frac{a}{b}$", "<mfrac>"),
        ("so $$x^2$$ is", '<math display="block">'),
        ("\\begin{align}a &= b\\\\c &= d\\end{align}", "<mtable"),
        ("a | b\n-|-\n1 | 2", "<td>1</td>"),
        ("<b>by hand</b>", "<b>by hand</b>"),
        (f"![mine]({PNG})", f'<img alt="mine" src="{PNG}">'),
        (f'<img src="{PNG}">', f'<img src="{PNG}">'),
        ("[a page](https://example.org)", 'href="https://example.org"'),
    ],
)
def test_what_is_typeset(text, html):
    assert html in markdown(text)


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("List<int> and <script>x</script>", "List<int> and <script>x</script>"),
        ("It costs $5 or $6.", "It costs $5 or $6."),
        ("$a<b$", "a < b"),
        (r"$\text{a<b}$", "a<b"),
        (r"$x^$", "x^"),
        (r"$\def\a{\a\a}\a$", r"\def\a{\a\a}\a"),
        ("![](https://example.org/a.png)", "[picture: https://example.org/a.png]"),
    ],
)
def test_no_words_are_lost(text, read):
    assert text_of(markdown(text)) == read


@pytest.mark.parametrize(
    "text",
    [
        "<img src=x onerror=alert(1)>",
        "<img src='//example.org/a.png' srcset='//example.org/b.png'>",
        "<a href='javascript:alert(1)' id='save' class='card'>a</a> [b](/undo) [c](data:,x)",
        "<div style='position:fixed' onclick='alert(1)'>a</div>",
        "<svg onload=alert(1)><iframe src=//example.org></iframe><form><link href=x><style>",
        r"$\href{javascript:alert(1)}{a} \style{color:red}{b} \text{<img src=x onerror=a>}$",
        "<math><mtext><table><mglyph><style><img src=x onerror=alert(1)>",
    ],
)
def test_nothing_is_left_that_could_run_or_load(text):
    tags = re.findall(r"<[^>]*>", markdown(text).removeprefix('<div class="prose">'))
    harmless = r'</?(p|a|div|img|table|m[a-z]+)( (rel|display)="[a-z ]+")?>'
    assert [tag for tag in tags if not re.fullmatch(harmless, tag)] == []


def test_tags_that_are_left_open_or_closed_twice_do_not_reach_the_page():
    assert markdown("</div></div><div><b>a") == '<div class="prose"><div><b>a</b></div></div>'


def test_a_handed_in_picture_is_embedded():
    assert f'src="{PNG}"' in markdown("![](my%20plot.png)", {"my plot.png": b"\0\0\0"}.get)


def test_a_picture_shown_many_times_does_not_swell_the_page():
    html = markdown("![](a.png)" * 500, {"a.png": bytes(1_000_000)}.get)
    assert len(html) < 1.1 * rendering.MAX_PICTURES


def test_nor_does_a_long_link_that_is_used_many_times():
    assert len(markdown(f"[a]: http://{'x' * 5_000}\n\n" + "[a] " * 200)) < 10_000


def test_a_long_text_is_shown_to_its_end():
    assert "the <end>" in text_of(markdown("word " * rendering.MAX_MARKDOWN + "the <end>"))


def test_the_libraries_are_loaded_only_when_there_is_text_to_render():
    code = (
        "import sys, autograder.commands.grade, autograder.reports.answers;"
        "exit(bool({'jinja2', 'markdown_it', 'nh3', 'latex2mathml'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
