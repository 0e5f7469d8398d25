"""Read and write a CSV table, such as an LMS's, also after a spreadsheet has saved it."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path

from autograder.errors import UserError

SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}
_MAX_CELL = 100_000_000  # Moodle puts a student's whole online text in one cell
_AGAIN = "Download it again, and give the CSV file as it is."
# Where a formula may start. Some spreadsheets split a line at semicolons, whatever its quotes.
_FORMULA = re.compile(r'(^|[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])')
_NUMBER = re.compile(r"-[\d.,]*")  # or the dash that an LMS writes for none
_NO_TABLE = f"is not a CSV table. {_AGAIN}"
_TOP = 30  # rows, among which the header is sought
# A header's row, minus its width, and its separator: the earliest, then the widest, sorts first.
_Place = tuple[int, int, str]


@dataclass
class Sheet:
    name: str
    header: list[str]
    rows: list[list[str]]  # each as wide as the header
    separator: str
    bom: bool
    lines: list[int]  # each row's number, as a spreadsheet shows it

    @classmethod
    def read(cls, path: Path, titles: Collection[str] = (), no_header: str = _NO_TABLE) -> "Sheet":
        """A header has three cells or more, or else one of `titles`. Rows above it are left out."""
        csv.field_size_limit(_MAX_CELL)
        try:
            data = path.read_bytes()
            # Bytes that are not UTF-8 pass through: rows are matched by their ids.
            encoding = json.detect_encoding(data)
            text = data.decode(encoding, errors="surrogateescape")
            found = [*_wide_headers(text)] or [*_titled_headers(text, titles)]
            if not found or "\0" in text[:10]:  # as in an Excel file
                raise UserError(f"{path} {no_header}")
            start, _, separator = min(found)
            lines = list(_reader(text, separator))[start:]
        except OSError as error:
            raise UserError(f"{path} cannot be read: {error.strerror}.") from None
        except (UnicodeError, csv.Error) as error:
            raise UserError(f"{path} is not a CSV table ({error}). {_AGAIN}") from None
        header = [cell.strip() for cell in lines[0]]
        used = [i for i, title in enumerate(header) if title]
        rows, numbers = [], []
        for number, line in enumerate(lines[1:], start + 2):
            if _filled(line[used[-1] + 1 :]):
                raise UserError(f"Row {number} of {path} has more cells than the header. {_AGAIN}")
            if _filled(line) and line != lines[0]:
                rows.append([line[i].strip() if i < len(line) else "" for i in used])
                numbers.append(number)
        bom = encoding != "utf-8"
        return cls(path.name, [header[i] for i in used], rows, separator, bom, numbers)

    def as_text(self) -> "Sheet":
        """For a table whose words matter, and not only its ids."""
        for number, row in zip(self.lines, self.rows):
            if re.search("[\udc80-\udcff]", "".join(row)):
                raise UserError(
                    f'Row {number} of {self.name} is not UTF-8. Save it as "CSV UTF-8".'
                )
        return self

    def columns(self, titles: Iterable[str]) -> list[int]:
        """Those that have one of these titles, in the order of the titles."""
        header = [folded(title) for title in self.header]
        return [header.index(title) for title in map(folded, titles) if title in header]

    def column(self, *titles: str) -> int | None:
        return next(iter(self.columns(titles)), None)

    def to_text(self) -> str:
        text = io.StringIO()
        if self.bom:
            text.write("\ufeff")
        writer = csv.writer(text, delimiter=self.separator)
        for row in [self.header, *self.rows]:
            writer.writerow(cell if _NUMBER.fullmatch(cell) else defused(cell) for cell in row)
        return text.getvalue()


def folded(text: str) -> str:
    """For comparing text whatever its case and spacing."""
    return " ".join(text.replace("_", " ").casefold().split())


def number(cell: str) -> float | None:
    """The last dot or comma is the decimal mark."""
    cell = re.sub(r"[\s'\u2019]", "", unicodedata.normalize("NFKC", cell))
    cell = re.sub(r"\.(?=.*\.)", "", re.sub("[,\u066b]", ".", cell[:50]))
    return float(cell) if re.fullmatch(r"[+-]?\d*\.?\d+([eE][+-]?\d\d?)?", cell) else None


def whole(cell: str) -> str:
    """An id as the LMS wrote it, without the grouping or decimals that a spreadsheet adds."""
    match = re.fullmatch(r"'?(\d{1,3}(?:[.,\s'\u2019]\d{3})+|\d+)(?:[.,]00?)?", cell)
    return re.sub(r"\D", "", match[1]).lstrip("0") if match else ""


def maximum(cell: str, where: str) -> float:
    if re.fullmatch(r"[1-9][.,]\d{3}", cell):
        raise UserError(f"{where} is {cell}, which can be read two ways. Write it as 1000 or 1.00.")
    if (value := number(cell)) is None or value <= 0:
        raise UserError(
            f"{where} is {cell!r}, not a number above 0. "
            "Have the assignment graded in points, and download the sheet again."
        )
    return value


def _reader(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def _wide_headers(text: str) -> Iterator[_Place]:
    """The rows of three cells or more that are as full as the next."""
    for separator in SEPARATORS:
        widths = [*map(_filled, islice(_reader(text, separator), _TOP)), 0]
        for start, (width, below) in enumerate(pairwise(widths)):
            if width >= max(3, below):
                yield start, -width, separator


def _titled_headers(text: str, titles: Collection[str]) -> Iterator[_Place]:
    known = set(map(folded, titles))
    for separator in SEPARATORS:
        for start, row in enumerate(islice(_reader(text, separator), _TOP)):
            if known & set(map(folded, row)):
                yield start, -_filled(row), separator


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def defused(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    return _FORMULA.sub(r"\1'", cell)
