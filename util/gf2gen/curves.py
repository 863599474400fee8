# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Reads the list of built-in curves, which also defines the built-in fields."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .field import Field, InputError

KEYS = ("f", "a", "b", "x", "y", "n", "h")


@dataclass(frozen=True)
class Curve:
    """y^2 + xy = x^3 + ax^2 + b, with h * n points and (x, y) of order n."""

    name: str
    field: Field
    a: int
    b: int
    x: int
    y: int
    n: int
    h: int


def data_lines(path: Path) -> list[tuple[str, list[str]]]:
    """The place and the words of each line that is not blank or a comment."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot read {path} as UTF-8 text: {error}") from None
    return [
        (f"{path}:{number}", words)
        for number, line in enumerate(text.splitlines(), 1)
        if (words := line.partition("#")[0].split())
    ]


def write_text(path: Path, text: str) -> None:
    """Replaces a data file whole, or not at all."""
    draft = path.with_suffix(".new")
    try:
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def _curve(place: str, name: str, values: dict[str, str]) -> Curve:
    if missing := [key for key in KEYS if key not in values]:
        raise InputError(f"{place}: {name} lacks {', '.join(missing)}")
    try:
        field = _parse_field(values["f"])
        a, b, x, y, n, h = (int(values[key], 16) for key in KEYS[1:])
    except (InputError, ValueError) as error:
        raise InputError(f"{place}: {name}: {error}") from None
    if field.mul(y, y ^ x) != field.mul(field.sqr(x), x ^ a) ^ b:
        raise InputError(f"{place}: the generator of {name} is not on the curve")
    hasse = (h * n - (1 << field.m) - 1) ** 2 <= 4 << field.m
    if not hasse or n % 2 == 0 or b == 0 or field.m % 64 == 0:
        raise InputError(
            f"{place}: {name} needs b != 0, an odd n, h * n points, "
            "and a degree that is no multiple of 64"
        )
    return Curve(name, field, a, b, x, y, n, h)


_parse_field = cache(Field.parse)


def read_curves(path: Path) -> list[Curve]:
    records: list[tuple[str, str, dict[str, str]]] = []
    for place, words in data_lines(path):
        if len(words) == 2 and words[0] == "curve":
            records.append((place, words[1], {}))
        elif len(words) == 2 and words[0] in KEYS and records:
            if words[0] in records[-1][2]:
                raise InputError(f"{place}: {words[0]} is given twice")
            records[-1][2][words[0]] = words[1]
        else:
            raise InputError(
                f"{place}: expected 'curve NAME', then one value for each of " + ", ".join(KEYS)
            )
    if not records:
        raise InputError(f"{path} lists no curve")
    return [_curve(*record) for record in records]


def fields_of(curves: list[Curve]) -> list[Field]:
    """The distinct fields. A field's position here is EC2_FIELD.id in C."""
    return sorted({curve.field for curve in curves}, key=lambda f: f.exponents)
