"""How pandas' types are taken apart, and built again. pandas is imported only to build one."""

import importlib
import sys
from typing import Any

from .kinds import Kind, of_fields


def _pandas() -> Any:
    return importlib.import_module("pandas")


def _is_a(value: Any, *names: str) -> bool:
    pandas = sys.modules.get("pandas")
    return isinstance(value, tuple(getattr(pandas, name, ()) for name in names))


def is_table(value: Any) -> bool:
    return _is_a(value, "Series", "DataFrame")


def _values(column: Any) -> Any:
    """Those of a Series or an Index, as an array of numpy's or else of pandas' own."""
    is_extension = _pandas().api.types.is_extension_array_dtype(column.dtype)
    return column.array if is_extension else column.to_numpy()


def _series(values: Any, index: Any = None, name: Any = None) -> Any:
    return _pandas().Series(values[:], index, values.dtype, name)


def _frame_parts(frame: Any) -> list:
    return [[_values(column) for _, column in frame.items()], frame.index, frame.columns]


def _frame(parts: list) -> Any:
    columns, index, heads = parts
    if any(len(column) != len(index) for column in columns):
        raise ValueError("a column of another length")
    frame = _pandas().DataFrame(dict(enumerate(map(_series, columns))), range(len(index)))
    frame.index, frame.columns = index, heads
    return frame


def _index_parts(index: Any) -> list:
    return [_values(index), index.name, getattr(index, "freqstr", None)]


def _index(parts: list) -> Any:
    values, name, frequency = parts
    index = _pandas().Index(values, values.dtype, name=name, tupleize_cols=False)
    if frequency and not _is_a(index, "PeriodIndex"):  # whose dtype holds it
        index.freq = frequency
    return index


def _categorical(codes: Any, categories: Any, is_ordered: bool) -> Any:
    return _pandas().Categorical.from_codes(codes, categories, is_ordered)


def _extension(parts: list) -> Any:
    items, name = parts
    return _pandas().array(items, _extension_dtype(name))


def _extension_dtype(name: str) -> Any:
    dtype = _pandas().api.types.pandas_dtype(name)
    if not isinstance(dtype, _pandas().api.extensions.ExtensionDtype):
        raise TypeError("not one of pandas' own dtypes")
    return dtype


def _has_named_dtype(array: Any) -> bool:
    try:
        return _extension_dtype(str(array.dtype)) == array.dtype
    except (TypeError, ValueError, NotImplementedError):
        return False


def _timestamp(parts: list) -> Any:
    moment, zone = _pandas().Timestamp(parts[0]), parts[1]
    return moment.tz_localize("UTC").tz_convert(zone) if zone else moment


# By the name of the class.
KINDS = {
    "DataFrame": Kind("frame", _frame_parts, _frame),
    "Series": Kind("series", lambda it: [_values(it), it.index, it.name], lambda p: _series(*p)),
    "Index": Kind("index", _index_parts, _index),
    "RangeIndex": Kind(
        "range_index",
        lambda it: [range(it.start, it.stop, it.step), it.name],
        lambda parts: _pandas().RangeIndex.from_range(*parts),
    ),
    "MultiIndex": Kind(
        "multi_index",
        lambda it: [list(it.levels), list(it.codes), list(it.names)],
        lambda parts: _pandas().MultiIndex(parts[0], parts[1], names=parts[2]),
    ),
    "Categorical": of_fields("categorical", _categorical, "codes categories ordered"),
    "ExtensionArray": Kind(
        "extension", lambda it: [it.tolist(), str(it.dtype)], _extension, _has_named_dtype
    ),
    "Timestamp": Kind("timestamp", lambda it: [it.asm8, it.tz and str(it.tz)], _timestamp),
    "Timedelta": Kind("duration", lambda it: it.asm8, lambda span: _pandas().Timedelta(span)),
    "Period": of_fields(
        "period", lambda n, freq: _pandas().Period(ordinal=n, freq=freq), "ordinal freqstr"
    ),
    "Interval": of_fields("interval", lambda *p: _pandas().Interval(*p), "left right closed"),
    "NAType": Kind("na", lambda it: None, lambda _: _pandas().NA),
    "NaTType": Kind("nat", lambda it: None, lambda _: _pandas().NaT),
}


def kind_for(value: Any) -> Kind | None:
    if not type(value).__module__.startswith("pandas"):
        return None
    names = (base.__name__ for base in type(value).__mro__)
    return next((KINDS[name] for name in names if name in KINDS), None)
