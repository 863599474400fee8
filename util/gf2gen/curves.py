# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Reads the list of built-in curves, which also defines the built-in fields."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .field import Field, InputError

KEYS = ("f", "a", "b", "x", "y", "n", "h")
MINOR_CURVES = re.compile(r"c2[pt]nb.*|sect(113|131|193|239).*|wap.*|dstu(?!257|431).*")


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


def versioned_lines(path: Path, version: str, remedy: str) -> list[tuple[str, list[str]]]:
    """Those after the first, which must give this version. `remedy` is for a file of another."""
    (place, words), *rest = data_lines(path) or [(str(path), [])]
    if len(words) != 2 or words[0] != "version":
        raise InputError(f"{place}: expected 'version {version}'")
    if words[1] != version:
        known = f"this generator reads version {version}"
        raise InputError(f"{place}: version {words[1]} is unknown; {known}. {remedy}")
    return rest


def write_text(path: Path, text: str) -> None:
    """Replaces a data file whole, or not at all."""
    draft = path.with_suffix(".new")
    try:
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def check_curve(curve: Curve) -> None:
    """The quick checks. The order is taken to be prime, and to be the generator's."""
    field, x, y = curve.field, curve.x, curve.y
    if field.m % 64 == 0:
        raise InputError("the degree must not be a multiple of 64")
    if curve.b == 0:
        raise InputError("b is 0, so the curve is singular")
    if field.mul(y, y ^ x) != field.mul(field.sqr(x), x ^ curve.a) ^ curve.b:
        raise InputError("the generator is not on the curve")
    if curve.n % 2 == 0 or (curve.h * curve.n - (1 << field.m) - 1) ** 2 > 4 << field.m:
        raise InputError("the order must be odd, and divide the number of points")


def _curve(place: str, name: str, values: dict[str, str]) -> Curve:
    if missing := [key for key in KEYS if key not in values]:
        raise InputError(f"{place}: {name} lacks {', '.join(missing)}")
    try:
        curve = Curve(name, _parse_field(values["f"]), *(int(values[key], 16) for key in KEYS[1:]))
        check_curve(curve)
    except (InputError, ValueError) as error:
        raise InputError(f"{place}: {name}: {error}") from None
    return curve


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


def _values(curve: Curve) -> list[str]:
    return [str(curve.field), *(f"{getattr(curve, key):x}" for key in KEYS[1:])]


def format_curves(curves: Iterable[Curve]) -> str:
    return "\n".join(
        f"curve {curve.name}\n" + "".join(f"{k} {v}\n" for k, v in zip(KEYS, _values(curve)))
        for curve in curves
    )


def to_word(curve: Curve) -> str:
    """A curve as one word, which needs no quoting in a Makefile."""
    return "/".join([curve.name, *_values(curve)])


def from_word(word: str) -> Curve:
    name, *values = word.split("/")
    return _curve("the command line", name, dict(zip(KEYS, values)))


def fields_of(curves: list[Curve]) -> list[Field]:
    """The distinct fields. A field's position here is EC2_FIELD.id in C."""
    return sorted({curve.field for curve in curves}, key=lambda f: f.exponents)


def major_fields(curves: Iterable[Curve]) -> set[Field]:
    """Those that are worth every specialisation. The rest share more code, to save space."""
    return {curve.field for curve in curves if not MINOR_CURVES.fullmatch(curve.name)}
