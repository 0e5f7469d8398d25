"""A course's boostlab.toml."""

import json
import tomllib
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

import msgspec

from autograder.errors import UserError

NAME = "boostlab.toml"
FORMAT = 2  # of the course folder
Amount = Annotated[float, msgspec.Meta(gt=0, le=1e6)]


class Limits(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    seconds: Amount = 3
    cell_seconds: Amount = 30
    memory_mb: Amount = 1024
    disk_mb: Amount = 64


class Late(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    percent_per_day: Annotated[float, msgspec.Meta(ge=0, le=100)] = 0  # of the maximum
    timezone: str = ""  # of times that name none

    def __post_init__(self) -> None:
        try:
            ZoneInfo(self.timezone or "UTC")
        except (KeyError, ValueError, OSError):
            raise ValueError(f'{self.timezone} is no time zone, as "Europe/Paris" is') from None


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    seed: int
    format: int = FORMAT
    limits: Limits = Limits()
    late: Late = Late()
    leave_to_nbgrader: tuple[str, ...] = ()  # assignments that it grades itself, unconfined
    shared_data: tuple[str, ...] = ()  # folders that students' code may read

    @classmethod
    def read(cls, root: Path) -> "Settings":
        path = root / NAME
        try:
            stored = tomllib.loads(path.read_text("utf-8-sig"))
            if isinstance(stored.get("format"), int) and stored["format"] > FORMAT:
                raise UserError(f"{path} was written by a newer boostlab. Install that version.")
            return msgspec.convert(stored, cls)
        except (ValueError, msgspec.ValidationError) as error:
            cause = str(error).replace("`$.", "`")
            raise UserError(
                f"{path} is not valid: {cause}. It takes a whole-number seed, perhaps the lists "
                "leave_to_nbgrader and shared_data, and then under [limits] the numbers seconds, "
                "cell_seconds, memory_mb and disk_mb, without quotes. Under [late] it takes "
                "the number percent_per_day, and a timezone in quotes."
            ) from None

    def to_toml(self) -> str:
        limits = [f"{name} = {n:g}" for name, n in msgspec.structs.asdict(self.limits).items()]
        lines = [f"format = {FORMAT}", f"seed = {self.seed}"]
        if self.shared_data:
            lines.append(f"shared_data = {json.dumps(self.shared_data, ensure_ascii=False)}")
        return "\n".join([*lines, "[limits]", *limits, ""])
