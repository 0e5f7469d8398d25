"""Dataclasses as JSON files that carry a format number, and are checked when they are read."""

import json
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from autograder import files
from autograder.errors import UserError

T = TypeVar("T")


def write(path: Path, record: Any, format: int, indent: int | None = 1) -> None:
    """Without an indent, a large record is written several times as fast."""
    text = json.dumps({"format": format, **vars(record)}, default=vars, indent=indent)
    files.write(path, text + "\n")


def read(path: Path, kind: type[T], newest: int, remedy: str) -> T:
    try:
        fields = json.loads(path.read_bytes())
        if msgspec.convert(fields, _Numbered).format > newest:
            raise UserError(f"{path} was written by a newer boostlab. Upgrade to read it.")
        return msgspec.convert(fields, kind)
    except (ValueError, msgspec.ValidationError) as error:
        cause = str(error).replace("`$.", "`")
        raise UserError(f"{path} is damaged ({cause}). {remedy}") from None


class _Numbered(msgspec.Struct):
    format: int
