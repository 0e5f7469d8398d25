"""Markdown, maths and code as HTML in which nothing runs and nothing loads from the network.

The libraries are imported on first use, as most commands render nothing. A page that shows
the results includes templates/prose.css.
"""

import base64
import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from html import escape
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from markupsafe import Markup

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

MAX_MARKDOWN = 20_000  # characters that are typeset. What follows them is shown as it was typed
MAX_TEXT = 200_000  # characters that are shown at all
MAX_HTML = 500_000  # characters. References and open tags can multiply a short text
MAX_FORMULA = 2_000  # characters
MAX_PICTURES = 10_000_000  # characters of the pictures in one text
# A browser runs and loads nothing for an SVG that is the source of an <img>.
PICTURES = {"png": "png", "jpg": "jpeg", "jpeg": "jpeg", "gif": "gif", "webp": "webp"}
PICTURES |= {"svg": "svg+xml"}

_TAGS = (
    "a b blockquote br center code dd del details div dl dt em h1 h2 h3 h4 h5 h6 hr i img kbd li "
    "mark ol p pre s small span strong sub summary sup table tbody td tfoot th thead tr u ul"
)
_MATH_TAGS = (
    "math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle msub "
    "msubsup msup mtable mtd mtext mtr munder munderover"
)
_MATH_ATTRIBUTES = (
    "accent columnalign display displaystyle fence form largeop linethickness mathvariant "
    "movablelimits stretchy width"
)
_OTHER_TAG = re.compile(rf"<(?!!--|/?(?:{'|'.join(_TAGS.split())})[\s/>])", re.I)
_OTHER_MATH_TAG = re.compile(rf"<(?!/?(?:{'|'.join(_MATH_TAGS.split())})[\s/>])")
_EMBEDDED = re.compile(r"data:image/(?:png|jpeg|gif|webp|svg\+xml);base64,[A-Za-z0-9+/=]+")
_MACRO = re.compile(r"\\(?:def|(?:re)?new[a-z]+|Declare[A-Za-z]+)\b")  # it can expand without end

FindPicture = Callable[[str], bytes | None]  # a file's content, by the path that a text gives


def markdown(text: str, find: FindPicture = lambda path: None) -> Markup:
    pictures = _Pictures(find)
    text = _EMBEDDED.sub(pictures.set_aside, text)
    typeset, rest = text[:MAX_MARKDOWN], text[MAX_MARKDOWN:]
    html = _cleaned(_parser().render(typeset, {"pictures": pictures}), pictures)
    if len(_EMBEDDED.sub("", html)) > MAX_HTML:
        html, rest = "", text
    return Markup(f'<div class="prose">{html}{code(rest) if rest else ""}</div>')


def code(text: str) -> Markup:
    if len(text) > MAX_TEXT:
        text = f"{text[:MAX_TEXT]}\n[{len(text) - MAX_TEXT:,} more characters are left out]"
    return Markup('<pre class="code">{}</pre>').format(text)


def cell(kind: str, source: str, saved: Sequence[dict], find: FindPicture) -> Markup:
    """A notebook's cell, with what notebook/outputs.py has kept of its outputs and pictures."""
    parts = [markdown(source, find) if kind == "markdown" else code(source)]
    for output in saved:
        for mime, data in output.get("data", {}).items():
            parts.append(figure(f"data:{mime};base64,{data}"))
        if text := output.get("text"):
            parts.append(Markup('<pre class="output">{}</pre>').format(text))
    return Markup().join(parts)


def figure(address: str) -> Markup:
    return Markup('<img class="figure" alt="A figure" src="{}">').format(address)


def embedded(name: str, data: bytes | None) -> str:
    """A file as the address of a picture, or nothing if a browser could not show it."""
    kind = PICTURES.get(PurePosixPath(name).suffix[1:].lower())
    if not (kind and data) or len(data) > MAX_PICTURES:
        return ""
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


class _Pictures:
    """Those of one text. They are put in last, so the parsers never read through them."""

    def __init__(self, find: FindPicture) -> None:
        self.find, self.budget = find, MAX_PICTURES
        self.addresses: dict[str, str] = {}

    def set_aside(self, found: re.Match) -> str:
        name = f"picture-{len(self.addresses) + 1}"
        self.addresses[name] = found[0]
        return name

    def address(self, source: str) -> str:
        if source not in self.addresses:
            self.addresses[source] = embedded(unquote(source), self.find(unquote(source)))
        return self.addresses[source]

    def spend(self, source: str) -> str | None:
        address = self.address(source)
        self.budget -= len(address)
        return address if address and self.budget >= 0 else None


def _cleaned(html: str, pictures: _Pictures) -> str:
    import nh3

    def value_of(tag: str, attribute: str, value: str) -> str | None:
        if attribute == "src":
            return pictures.spend(value)
        if attribute == "href" and not value.lower().startswith(("http://", "https://")):
            return None
        return value

    attributes = {tag: set(_MATH_ATTRIBUTES.split()) for tag in _MATH_TAGS.split()}
    attributes |= {"a": {"href"}, "img": {"alt", "src"}, "ol": {"start"}, "*": set()}
    tags = {*_TAGS.split(), *_MATH_TAGS.split()}
    return nh3.clean(html, tags=tags, attributes=attributes, attribute_filter=value_of)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.amsmath import amsmath_plugin
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.use(amsmath_plugin)
    parser.use(dollarmath_plugin, allow_labels=False, allow_digits=False, double_inline=True)
    for kind in ("math_inline", "math_inline_double", "math_block", "amsmath"):
        parser.add_render_rule(kind, _math)
    for kind in ("html_inline", "html_block"):
        parser.add_render_rule(kind, _html)
    parser.add_render_rule("image", _image)
    return parser


def _html(renderer: Any, tokens: Sequence["Token"], at: int, options: Any, env: Any) -> str:
    """What only looks like a tag, as in List<int>, is part of the answer and must be seen."""
    return _OTHER_TAG.sub("&lt;", tokens[at].content)


def _image(renderer: Any, tokens: Sequence["Token"], at: int, options: Any, env: Any) -> str:
    source = str(tokens[at].attrGet("src"))
    if env["pictures"].address(source):
        return f'<img alt="{escape(tokens[at].content)}" src="{escape(source)}">'
    return f"<em>[picture: {escape(unquote(source).removeprefix('attachment:'))}]</em>"


def _math(renderer: Any, tokens: Sequence["Token"], at: int, options: Any, env: Any) -> str:
    display = "inline" if tokens[at].type == "math_inline" else "block"
    return _formula(tokens[at].content.strip(), display)


@lru_cache(maxsize=2_000)
def _formula(latex: str, display: str) -> str:
    """One that cannot be typeset is shown as it was typed."""
    from latex2mathml.converter import convert

    as_typed = f"<code>{escape(latex)}</code>"
    if len(latex) > MAX_FORMULA or _MACRO.search(latex):
        return as_typed
    try:
        return _OTHER_MATH_TAG.sub("&lt;", convert(latex, display=display))
    except Exception:  # its errors have no common class
        return as_typed
