"""The outputs that a student's notebook was saved with, and the pictures pasted into it.

Only text and bitmaps are kept: formgrader would run a page or a script.
"""

import base64
import json
from contextlib import suppress
from typing import Any

MAX_TEXT = 20_000  # characters in one output
MAX_OUTPUTS = 50  # in one cell
MAX_PICTURES = 10_000_000  # characters in one notebook
PICTURES = ("image/png", "image/jpeg")


def saved(data: bytes) -> dict[str, list[dict]]:
    """By each cell's place."""
    try:
        text = data.decode(json.detect_encoding(data), errors="replace")
        cells = json.loads(text, strict=False)["cells"]
    except (ValueError, KeyError, TypeError, RecursionError):
        return {}  # a script
    found, budget = dict[str, list[dict]](), MAX_PICTURES
    for number, cell in enumerate(cells, 1):
        kept = found[f"cell {number}"] = []
        pasted = [{"data": data} for data in _get(cell, "attachments", dict).values()]
        for output in (_get(cell, "outputs", list) + pasted)[:MAX_OUTPUTS]:
            if picture := _picture(_get(output, "data", dict), budget):
                budget -= len(*picture.values())
                kept.append({"output_type": "display_data", "data": picture, "metadata": {}})
            elif text := _text(output):
                kept.append({"output_type": "stream", "name": "stdout", "text": text})
    return found


def _get(parent: Any, key: str, kind: type) -> Any:
    value = parent.get(key) if isinstance(parent, dict) else None
    return value if isinstance(value, kind) else kind()


def _joined(parent: Any, key: str) -> str:
    lines = [line for line in _get(parent, key, list) if isinstance(line, str)]
    text = _get(parent, key, str) or "".join(lines)
    return text.encode(errors="replace").decode()


def _picture(data: dict, most: int) -> dict[str, str]:
    for kind in PICTURES:
        with suppress(ValueError):
            if 0 < len(text := _joined(data, kind)) <= most:
                return {kind: base64.b64encode(base64.b64decode(text)).decode()}
    return {}


def _text(output: Any) -> str:
    text = _joined(output, "text") or _joined(_get(output, "data", dict), "text/plain")
    if not text and (error := _joined(output, "ename")):
        text = f"{error}: {_joined(output, 'evalue')}"
    return text if len(text) <= MAX_TEXT else f"{text[:MAX_TEXT]}\n[the rest is left out]"
