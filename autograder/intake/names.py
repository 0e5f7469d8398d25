"""What the name of a file or folder says about it."""

import re
from collections.abc import Collection

ASSIGNMENT = "adaboost"

_NOTEBOOK = re.compile(r"\.ipynb(\.txt|\.json)?\Z", re.I)  # browsers add the second suffix
_OTHER_ARCHIVE = re.compile(r"\.(tar(\.\w+)?|tgz|gz|rar|7z)\Z", re.I)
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
# Words that name a piece of work or a version of it, and never a person.
_IMPERSONAL = re.compile(
    rf"(?<![^\W\d_])(?:{ASSIGNMENT}|boostlab|boosting|hw|homework|lab|assignment|ps|pset|week"
    r"|exercises?|project|notebooks?|untitled|copy(?: of)?|final|draft|old|new|latest|backup"
    r"|v(?=\d)|version|attempt|scratch|playground|experiments?|notes|tests?|solutions?|my|work"
    r"|main|src|code|utils?|helpers?|setup|conftest|release|data|figures|images|plots|docs)"
    r"(?![^\W\d_])(?:[ _-]?\d\d?(?!\d))?|\(\d+\)"
)
_COLLECTIVE = re.compile(
    r"(?<![a-z])(submissions|submitted|students|class|section|cohort|repos)(?![a-z])", re.I
)


def is_notebook(name: str) -> bool:
    return bool(_NOTEBOOK.search(name))


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def is_other_archive(name: str) -> bool:
    return bool(_OTHER_ARCHIVE.search(name))


def is_work(name: str) -> bool:
    """Whether a file of this name may hold answers."""
    return is_notebook(name) or is_zip(name) or name.lower().endswith(".py")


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
    return name == "boostlab" and (
        "__init__.py" in inside or (any(map(is_work, inside)) and not any(map(is_notebook, inside)))
    )


def is_collective(name: str) -> bool:
    return bool(_COLLECTIVE.search(name))


def stem(name: str) -> str:
    return _SUFFIX.sub("", name, count=1)


def owner(name: str) -> str:
    """The part of a name that could be a person's: "mira" in "Mira_hw1 (2)"."""
    return re.sub(r"[\s_.()-]+", " ", _IMPERSONAL.sub("", name.casefold())).strip()


def printable(text: str) -> str:
    """Names may hold control characters, and bytes that are not text."""
    return "".join(
        c if c.isprintable() or c in "\u200c\u200d\u3000" else _stand_in(c) for c in text
    )


def _stand_in(character: str) -> str:
    return " " if character.isspace() else "\ufffd"
