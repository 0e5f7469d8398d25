"""A notebook's outputs, as it was saved or from the grader's run, and the pictures pasted into it.

Only text and bitmaps are kept: formgrader would run a page or a script.
"""

import base64
import json
from collections import ChainMap
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

MAX_TEXT = 20_000  # characters in one output
MAX_OUTPUTS = 50  # in one cell
MAX_SAVED = 10_000_000  # characters in one notebook
PICTURES = ("image/png", "image/jpeg")
LEFT_OUT = "[the rest is left out]"
AS_SAVED = "The notebook was saved with this output, which is not from the grader's run:"
Outputs = dict[str, list[dict]]  # by each cell's place


class Keeper:
    """Takes outputs that cannot be trusted, up to `size` characters in all."""

    def __init__(self, size: int) -> None:
        self.left = size

    def kept(self, outputs: list) -> list[dict]:
        kept, is_cut = list[dict](), len(outputs) > MAX_OUTPUTS
        for output in outputs[:MAX_OUTPUTS]:
            picture, text = _picture(_get(output, "data", dict)), _text(output)
            size = len(*picture.values()) if picture else len(text)
            if size > self.left:
                is_cut = True
            elif size:
                self.left -= size
                shown = {"output_type": "display_data", "data": picture, "metadata": {}}
                kept.append(shown if picture else _stream(text))
        return [*kept, _stream(LEFT_OUT)] if is_cut else kept


def error(text: str) -> dict:
    """The last output of a cell that failed in the grader's run."""
    return _stream(text, "stderr")


def shown(data: bytes, runs: Iterable[Outputs]) -> Outputs:
    """The grader's own, where it ran a cell. If that failed or gave nothing, the saved follow."""
    found = saved(data)
    for place, ours in ChainMap(*runs).items():
        has_worked = ours and ours[-1].get("name") != "stderr"
        theirs = [] if has_worked else found.get(place, [])
        found[place] = [*ours, _stream(f"{AS_SAVED}\n", "stderr"), *theirs] if theirs else ours
    return found


def saved(data: bytes) -> Outputs:
    try:
        text = data.decode(json.detect_encoding(data), errors="replace")
        cells = json.loads(text, strict=False)["cells"]
    except (ValueError, KeyError, TypeError, RecursionError):
        return {}  # a script
    found, keeper = Outputs(), Keeper(MAX_SAVED)
    for number, cell in enumerate(cells, 1):
        pasted = [{"data": data} for data in _get(cell, "attachments", dict).values()]
        found[f"cell {number}"] = keeper.kept(_get(cell, "outputs", list) + pasted)
    return found


def _stream(text: str, name: str = "stdout") -> dict:
    return {"output_type": "stream", "name": name, "text": text}


def _get(parent: Any, key: str, kind: type) -> Any:
    value = parent.get(key) if isinstance(parent, dict) else None
    return value if isinstance(value, kind) else kind()


def _joined(parent: Any, key: str) -> str:
    lines = [line for line in _get(parent, key, list) if isinstance(line, str)]
    text = _get(parent, key, str) or "".join(lines)
    return text.encode(errors="replace").decode()


def _picture(data: dict) -> dict[str, str]:
    for kind in PICTURES:
        with suppress(ValueError):
            if text := _joined(data, kind):
                return {kind: base64.b64encode(base64.b64decode(text)).decode()}
    return {}


def _text(output: Any) -> str:
    text = _joined(output, "text") or _joined(_get(output, "data", dict), "text/plain")
    if not text and (error := _joined(output, "ename")):
        text = f"{error}: {_joined(output, 'evalue')}"
    return text if len(text) <= MAX_TEXT else f"{text[:MAX_TEXT]}\n{LEFT_OUT}"
