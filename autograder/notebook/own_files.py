"""The files that a student handed in with a notebook, and which of them some code or text uses."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import PurePosixPath

from autograder import files
from autograder.notebook.originals import Originals
from boostlab.cells import MAX_TEXT, Cell
from boostlab.lab import OWN_MODULES

_PACKAGES = ("boostlab/", f"{OWN_MODULES}/")
_WRITEFILE = re.compile(r"\s*%%(?:writefile|file) +(?:-a +)?(\S+)")
_IMPORT = re.compile(r"\b(?:from|import) ((?:[\w., \t]|\([\w,\s]*\))+)")
_STRING = re.compile(r""""([^"\n]*)"|'([^'\n]*)'""")
_FILE_NAME = re.compile(r"(?<![\w-])[\w-]++(?:\.\w++)+")
_FIXED_END = re.compile(r"[*?}]|%\w")  # what stands before it in a pattern or a template varies
_DOCUMENT = re.compile(
    r"\.(pdf|docx?|odt|rtf|pages|md|rst|txt|tex|html?|pptx?|xlsx?|ipynb|rar|7z|tar|t?gz)\Z", re.I
)
_PICTURE = re.compile(r"\.(png|jpe?g|gif|heic|heif|webp|tiff?|bmp|svg)\Z", re.I)
_NEVER_AN_ANSWER = re.compile(r"(requirements.*|timestamp|submission_secret|licen[cs]e)\.\w+", re.I)


class OwnFiles:
    """`handed_in` are by their paths from the notebook. One in a folder above starts with "../"."""

    def __init__(
        self,
        originals: Originals,
        handed_in: Mapping[str, bytes],
        unread: Collection[str],
        cells: list[Cell],
    ) -> None:
        self.originals, self.handed_in, self.cells = originals, handed_in, cells
        self.unread = unread  # files that were refused, as for their size
        self._digests: dict[str, str] = {}
        self._used_by_module: dict[str, set[str]] = {}

    @property
    def in_folder(self) -> dict[str, bytes]:
        """Those in the notebook's folder and below it."""
        return {name: data for name, data in self.handed_in.items() if not name.startswith("../")}

    @cached_property
    def contents(self) -> dict[str, bytes]:
        """What the student's code finds, beyond the release's files. A cell may write one."""
        found = {n: data for n, data in self.handed_in.items() if not self._is_released(n)}
        for cell in self.cells:
            if written := _WRITEFILE.match(cell.source):
                found[written[1]] = found.get(written[1], b"") + cell.source.encode()
        return found

    def _is_released(self, name: str) -> bool:
        is_in_package = self.originals.notebook.uses_kit and name.startswith(_PACKAGES)
        return is_in_package or name in self.originals.files

    def digest(self, name: str) -> str:
        if name not in self._digests:
            data = self.contents.get(name) or self.handed_in.get(name, b"")
            self._digests[name] = files.text_digest(data)
        return self._digests[name]

    @cached_property
    def modules(self) -> set[str]:
        return {name for name in self.contents if name.endswith(".py")}

    @cached_property
    def _by_mention(self) -> dict[str, set[str]]:
        """Code may give a file's name, its stem, its suffix or one of its folders."""
        found = defaultdict(set)
        for name in self.contents:
            path = PurePosixPath(name)
            for mention in {*path.parts, path.stem, path.suffix} - {"", ".."}:
                found[mention].add(name)
        return found

    def used_by(self, code: Iterable[str]) -> set[str]:
        """The modules and data that this code names, and those that the modules name in turn."""
        if not self.contents:
            return set()
        used = self.named_in("\n".join(code))
        pending = list(used & self.modules)
        for module in pending:
            if module not in self._used_by_module:
                text = self.contents[module][:MAX_TEXT].decode(errors="replace")
                self._used_by_module[module] = self.named_in(text)
            new = self._used_by_module[module] - used
            used |= new
            pending += new & self.modules
        return used

    def named_in(self, code: str) -> set[str]:
        imported = set(re.findall(r"\w+", " ".join(_IMPORT.findall(code))))
        return (self._mentioned(imported) & self.modules) | self._mentioned(_paths_in(code))

    def _mentioned(self, mentions: Iterable[str]) -> set[str]:
        return {name for each in set(mentions) for name in self._by_mention.get(each, ())}

    @cached_property
    def documents(self) -> list[str]:
        """Those that may hold a written answer.

        A file that code names is that code's data or output, and a picture that a cell shows
        belongs to that cell.
        """
        code = [re.sub("#.*", "", cell.source) for cell in self.cells if cell.kind == "code"]
        texts = self._unused(_DOCUMENT, code)
        pictures = self._unused(_PICTURE, [cell.source for cell in self.cells])
        unread = [name for name in self.unread if _DOCUMENT.search(name) or _PICTURE.search(name)]
        return sorted([*filter(self._may_be_an_answer, texts + pictures), *unread])

    def _unused(self, kind: re.Pattern, sources: list[str]) -> list[str]:
        """By content, as a file that an LMS has renamed is there under both names."""
        used = set(map(self.digest, self.used_by(sources)))
        return [
            name for name in self.handed_in if kind.search(name) and self.digest(name) not in used
        ]

    def _may_be_an_answer(self, name: str) -> bool:
        path, data = PurePosixPath(name), self.handed_in[name]
        if _NEVER_AN_ANSWER.fullmatch(path.name) or not data:
            return False
        if self.originals.notebook.uses_kit and name.startswith(_PACKAGES):
            return False
        if path.suffix == ".ipynb" and b'"nbgrader"' in data:  # a copy, or another of ours
            return False
        if path.suffix == ".html" and b"jp-Notebook" in data:  # exported from the notebook
            return False
        return self.digest(name) not in self.originals.file_digests


def _paths_in(code: str) -> Iterator[str]:
    """Of each path, the part that says most: "w.txt", or ".txt" for "*.txt", or else the folder."""
    yield from _FILE_NAME.findall(code)
    for double, single in _STRING.findall(code):
        parts = [_FIXED_END.split(part)[-1] for part in re.split(r"[/\\]", double or single)]
        yield next(filter(None, reversed(parts)), "")
