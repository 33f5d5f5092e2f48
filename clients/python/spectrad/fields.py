"""Checks the JSON of headers, descriptions and reports, so that other code can trust its fields."""

from __future__ import annotations

import json
from typing import Any, Callable, Dict

from .errors import FormatError

Fields = Dict[str, Any]
Test = Callable[[Any], bool]


def is_text(value: Any) -> bool:
    return isinstance(value, str)


def is_name(value: Any) -> bool:
    """A column's is part of a file's."""
    return isinstance(value, str) and value.isidentifier()


def is_object(value: Any) -> bool:
    return isinstance(value, dict)


def is_integer(value: Any) -> bool:
    return type(value) is int and abs(value) < 2**63


def is_count(value: Any) -> bool:
    return is_integer(value) and value >= 0


def is_positive(value: Any) -> bool:
    return is_integer(value) and value > 0


def is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 2**63


def list_of(test: Test) -> Test:
    return lambda value: isinstance(value, list) and len(value) > 0 and all(map(test, value))


def require(fields: Fields, test: Test, *keys: str) -> None:
    for key in keys:
        if key not in fields:
            raise FormatError(f"`{key}` is missing")
        if not test(fields[key]):
            raise FormatError(f"`{key}` cannot be {fields[key]!r:.60}")


def parse(text: bytes) -> Fields:
    try:
        fields = json.loads(text.decode())
    except (ValueError, RecursionError) as error:
        raise FormatError(f"its JSON is damaged ({error})") from None
    if not isinstance(fields, dict):
        raise FormatError("its JSON is not an object")
    require(fields, is_integer, "v")
    if fields["v"] != 1:
        raise FormatError(f"it has version {fields['v']}, and this package reads version 1")
    return fields


def check_constants(fields: Fields) -> None:
    """The fields that a header shares with its stream's description."""
    require(fields, lambda dtype: dtype in ("<f2", "<f4", "<c8"), "dtype")
    require(fields, is_text, "unit")
    require(fields, is_count, "revision")
    require(fields, is_positive, "rate_hz", "hop", "span")
    require(fields, is_text, *fields.keys() & {"weighting"})
    require(fields, list_of(is_text), *fields.keys() & {"units"})
    require(fields, list_of(is_integer), *fields.keys() & {"start_ns", "end_ns"})
    if "bin_hz" in fields:
        require(fields, is_number, "first_hz", "bin_hz")


def check_description(fields: Fields) -> None:
    require(fields, is_text, "type")
    require(fields, list_of(is_positive), "frame_shape")
    check_constants(fields)
    if "axes" not in fields:
        return
    shape = fields["frame_shape"]
    require(fields, lambda axes: list_of(is_object)(axes) and len(axes) == len(shape), "axes")
    require(fields, lambda columns: columns == [] or list_of(is_name)(columns), "columns")
    for axis, size in zip(fields["axes"], shape):
        require(axis, is_text, "name", *axis.keys() & {"unit", "scale"})
        require(axis, is_number, *axis.keys() & {"first", "step"})
        for key, test in [("values", is_number), ("labels", is_text), ("units", is_text)]:
            if key in axis:
                require_list(axis, key, test, size)


def require_list(fields: Fields, key: str, test: Test, size: int) -> None:
    require(fields, list_of(test), key)
    if len(fields[key]) != size:
        raise FormatError(f"`{key}` has {len(fields[key])} entries for an axis of {size}")
