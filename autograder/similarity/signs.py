"""Reduce code to signs that survive renaming and reformatting: runs of tokens, and comments."""

import builtins
import keyword
import re
import zlib
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

RUN = 12  # tokens in a sign
WORDS = 4  # in a comment that could be anyone's, at most
_TOKEN = re.compile(
    r'(?P<prose>#[^\n]*|"""(?s:.*?)"""|\'\'\'(?s:.*?)\'\'\')'
    r"|(?P<name>(?<![.\w])[^\W\d]\w*)"
    r"|\"[^\"\n]*\"|'[^'\n]*'|\w+|\S"
)
_KEPT = {*keyword.kwlist, *dir(builtins)}
_FACTOR = np.uint64(1_000_003)


@dataclass(frozen=True)
class Signs:
    """Each sign is a hash, with the first and the last line that it stands on."""

    code: np.ndarray
    code_lines: np.ndarray
    comments: dict[int, int]


@lru_cache(maxsize=2_000)
def of(source: str) -> Signs:
    tokens, starts, comments = [], [], dict[int, int]()
    for found in _TOKEN.finditer(source):
        if found.lastgroup == "prose":
            first = source.count("\n", 0, found.start())
            comments |= _comments(found[0], first)
        else:
            is_own_name = found.lastgroup == "name" and found[0] not in _KEPT
            tokens.append("name" if is_own_name else found[0].strip("\"'"))
            starts.append(found.start())
    numbers = np.array([_hash(token) for token in tokens], np.uint64)
    count = max(0, len(numbers) - RUN + 1)
    runs = np.zeros(count, np.uint64)
    for offset in range(RUN):
        runs = runs * _FACTOR + numbers[offset : offset + count]
    lines = np.searchsorted([end.start() for end in re.finditer("\n", source)], starts)
    return Signs(runs, np.column_stack([lines[:count], lines[RUN - 1 :]]), comments)


def _comments(text: str, first: int) -> dict[int, int]:
    lines = [re.findall(r"\w+", line.casefold()) for line in text.split("\n")]
    long = {number: words for number, words in enumerate(lines, first) if len(words) > WORDS}
    return {_hash(" ".join(words)): number for number, words in long.items()}


@lru_cache(maxsize=10_000)
def _hash(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))
