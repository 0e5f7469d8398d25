"""similar/pairs.json of format 1, which held some of the code of the likeliest pairs."""

import json
from contextlib import suppress
from pathlib import Path

from autograder import files


def migrate(path: Path) -> None:
    """Where the course is at hand the pairs are found afresh. Until then, this code is shown."""
    with suppress(ValueError, KeyError, TypeError):  # whoever reads it says that it is damaged
        old = json.loads(path.read_bytes())
        if old["format"] == 1:
            listed = [_pair(each) for each in old["listed"]]
            new = {"format": 2, "count": old["count"], "listed": listed, "is_new": True}
            files.write(path, json.dumps(new))


def _pair(old: dict) -> dict:
    """Its share counted rare code alone, and it did not say how many others had a passage."""
    passages = [
        {"first": _lines(first), "second": _lines(second), "is_rare": True, "others": None}
        for first, second in old["cells"]
    ]
    return old | {"share": None, "count": len(passages), "passages": passages}


def _lines(old: list) -> list[tuple[str, str]]:
    return [(text, "rare" if is_shared else "own") for text, is_shared in old]
