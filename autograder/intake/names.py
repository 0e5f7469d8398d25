"""What the name of a file or folder says about it."""

import re
from collections.abc import Collection
from posixpath import basename

_NOTEBOOK = re.compile(r"\.ipynb(\.txt|\.json)?\Z", re.I)  # browsers add the second suffix
_OTHER_ARCHIVE = re.compile(r"\.(tar(\.\w+)?|tgz|gz|rar|7z)\Z", re.I)
# One compressed file, such as titanic.csv.gz, that is no notebook, script or archive.
_COMPRESSED_DATA = re.compile(r"(?<!\.ipynb)\.(?!(tar|zip|ipynb|py)\.)[a-z]+\.gz\Z", re.I)
_SUFFIX = re.compile(rf"{_NOTEBOOK.pattern}|{_OTHER_ARCHIVE.pattern}|\.\w+\Z", re.I)
_CLUTTER = {
    *("__macosx", "__pycache__", "node_modules", "site-packages", "venv"),
    *("thumbs.db", "desktop.ini"),
}
_ROUTINE = re.compile(
    r"(readme|licen[cs]e)(\.md|\.txt|\.rst)?|requirements.*\.txt|environment\.ya?ml"
    r"|pyproject\.toml",
    re.I,
)
_DOCUMENT = re.compile(r"\.(pdf|html?|docx?|odt|rtf|pages)\Z", re.I)
_NUMBERED = re.compile(r"\(\d+\)(\.\w+)*\Z")
# What browsers, Jupyter, Colab, Finder and Explorer add to the name of a copy.
_COPY = re.compile(r"\A(copy[ _]of[ _])+|( ?\(\d+\)|-copy\d+|( -)? copy( \d+)?| \(copy\)){1,5}\Z")


def is_notebook(name: str) -> bool:
    return bool(_NOTEBOOK.search(name))


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def is_archive(name: str) -> bool:
    return is_zip(name) or bool(_OTHER_ARCHIVE.search(name) and not _COMPRESSED_DATA.search(name))


def is_script(name: str) -> bool:
    return name.lower().endswith(".py")


def is_document(name: str) -> bool:
    return bool(_DOCUMENT.search(name))


def is_work(name: str) -> bool:
    """Whether a file of this name is meant to hold code."""
    return is_notebook(name) or is_zip(name) or is_script(name)


def may_answer(name: str) -> bool:
    """Whether to look into this file. A notebook may be saved as .json, .txt or with no suffix."""
    base = basename(name).lower()
    is_plain = base.endswith((".json", ".txt")) or "." not in base
    return is_notebook(name) or is_script(name) or is_plain


def is_routine(name: str) -> bool:
    """Whether this comes with any release or checkout, so that it needs no remark."""
    return bool(_ROUTINE.fullmatch(name))


def is_clutter(name: str) -> bool:
    """Whether an editor, a tool or the system left this file or folder."""
    hidden = name.startswith(".") and not is_notebook(name)
    return hidden or name.startswith(("._", ".~", "~$")) or name.lower() in _CLUTTER


def is_environment(inside: Collection[str]) -> bool:
    return "pyvenv.cfg" in inside or "conda-meta" in inside


def is_our_package(name: str, inside: Collection[str]) -> bool:
    return name == "boostlab" and any(map(is_script, inside)) and not any(map(is_notebook, inside))


def is_numbered(name: str) -> bool:
    """Whether a browser numbered this file, as in "hw1 (2).ipynb"."""
    return bool(_NUMBERED.search(name[-255:]))


def stem(name: str) -> str:
    return _SUFFIX.sub("", name, count=1)


def original(name: str) -> str:
    """What all copies and exports of a file share: "hw1" for "old/Copy of HW1 (2).py"."""
    return _COPY.sub("", stem(basename(name)[-255:]).casefold())


def mentions(name: str, word: str) -> bool:
    """Whether `word` stands on its own in `name`: "lab1" does in "ann_lab1", but not in "lab10"."""
    return bool(re.search(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", name, re.I))


def rank(name: str) -> tuple[bool, bool, int, str]:
    """Sorts first the files that are likeliest to hold the work."""
    return not is_notebook(name), not is_work(name), name.count("/"), name


def printable(text: str) -> str:
    """Names may hold control characters, and bytes that are not text."""
    if text.isprintable():
        return text
    return "".join(
        c if c.isprintable() or c in "\u200c\u200d\u3000" else _in_place_of(c) for c in text
    )


def printable_lines(text: str) -> str:
    """Students' words, without what a terminal or a strict parser would act on."""
    return "\n".join(map(printable, text.split("\n")))


def _in_place_of(character: str) -> str:
    return " " if character.isspace() else "\ufffd"
