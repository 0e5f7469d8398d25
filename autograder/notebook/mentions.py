"""Which of some files a piece of code names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePosixPath

from boostlab.cells import MAX_TEXT

_IMPORT = re.compile(r"\b(?:from|import) ((?:[\w., \t]|\([\w,\s]*\))+)")
_STRING = re.compile(r""""([^"\n]*)"|'([^'\n]*)'""")
_FILE_NAME = re.compile(r"(?<![\w-])[\w-]++(?:\.\w++)+")
_FIXED_END = re.compile(r"[*?}]|%\w")  # what stands before it in a pattern or a template varies


class Mentions:
    """Code may give a file's name, its stem, its suffix or one of its folders."""

    def __init__(self, contents: Mapping[str, bytes]) -> None:
        self.contents = contents
        self.modules = {name for name in contents if name.endswith(".py")}
        self._used_by_module: dict[str, set[str]] = {}
        self._by_mention: dict[str, set[str]] = defaultdict(set)
        for name in contents:
            path = PurePosixPath(name)
            for mention in {*path.parts, path.stem, path.suffix} - {"", ".."}:
                self._by_mention[mention].add(name)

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


def _paths_in(code: str) -> Iterator[str]:
    """Of each path, the part that says most: "w.txt", or ".txt" for "*.txt", or else the folder."""
    yield from _FILE_NAME.findall(code)
    for double, single in _STRING.findall(code):
        parts = [_FIXED_END.split(part)[-1] for part in re.split(r"[/\\]", double or single)]
        yield next(filter(None, reversed(parts)), "")
