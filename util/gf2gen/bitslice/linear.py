# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""The linear maps of a field: reduction, squaring and products by constants."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache

from ..curves import Curve
from ..field import Field, set_bits
from ..isas import Isa
from .circuit import Poly, Value, xor
from .program import LEFT, RESULT, SCRATCH, Cell, Loop, Routine, roll
from .schedule import assign

# Each term of a constant costs a load per slice, and a whole product over 50.
MAX_CONSTANT_TERMS = 16


def _loops(rows: Iterable[tuple[Cell, Value]], group: int, isa: Isa) -> list[Loop]:
    """Assigns the rows in order, |group| of them at once in each iteration."""
    pending = list(rows)
    return roll(
        assign(dict(pending[i : i + group]), isa, load_once=True)
        for i in range(0, len(pending), group)
    )


def _reduce(field: Field, length: int, isa: Isa) -> list[Loop]:
    """r = t mod f, for |length| terms. The quotient overwrites the top of t."""
    m, lower = field.m, field.exponents[1:]
    quotient = Poly.at(SCRATCH, m, length - m)

    def divide() -> Iterator[tuple[Cell, Value]]:
        for i in reversed(range(length - m)):
            terms = (quotient[i + m - e] for e in lower)
            yield Cell(SCRATCH, m + i), xor(quotient[i], *terms)

    def subtract() -> Iterator[tuple[Cell, Value]]:
        for i in range(m):
            terms = (quotient[i - e] for e in lower)
            yield Cell(RESULT, i), xor(Cell(SCRATCH, i), *terms)

    return _loops(divide(), 1, isa) + _loops(subtract(), 4, isa)


@cache
def reduction(field: Field, isa: Isa) -> Routine:
    """r = t mod f, for the 2m - 1 terms of a product."""
    length = 2 * field.m - 1
    steps = tuple(_reduce(field, length, isa))
    return Routine(f"reduce_{field.name}", (RESULT, SCRATCH), steps, length)


def _power_matrix(field: Field, times: int) -> list[list[Cell]]:
    """Row i lists the slices of a that sum to slice i of a^(2^times)."""
    rows: list[list[Cell]] = [[] for _ in range(field.m)]
    for j in range(field.m):
        for i in set_bits(field.sqr(1 << j, times)):
            rows[i].append(Cell(LEFT, j))
    return rows


@cache
def squarings(field: Field, isa: Isa) -> list[Routine]:
    """r = a^2 and, if it beats two of those, r = a^4. r must not overlap a.

    Each is one pass, whose cost is its stores or half its loads.
    """
    routines = []
    for times in (1, 2):
        rows = _power_matrix(field, times)
        if times == 1 or sum(map(len, rows)) < 3 * field.m:
            sums = ((Cell(RESULT, i), xor(*row)) for i, row in enumerate(rows))
            steps = tuple(_loops(sums, 8, isa))
            name = f"power{2**times}_{field.name}"
            routines.append(Routine(name, (RESULT, LEFT), steps))
    return routines


def scaling(field: Field, constant: int, isa: Isa) -> Routine:
    """r = constant * a. r may be a."""
    a, shifts = Poly.at(LEFT, 0, field.m), set_bits(constant)
    length = field.m + shifts[-1]
    sums = ((Cell(SCRATCH, i), xor(*(a[i - s] for s in shifts))) for i in range(length))
    steps = (*_loops(sums, 1, isa), *_reduce(field, length, isa))
    name = f"scale_{field.name}_by_" + "_".join(map(str, reversed(shifts)))
    return Routine(name, (RESULT, LEFT, SCRATCH), steps, length)


def pays(constant: int) -> bool:
    """Whether scaling() beats a general multiplication."""
    return 0 < len(set_bits(constant)) <= MAX_CONSTANT_TERMS


def sparse_constants(field: Field, curves: Iterable[Curve]) -> list[int]:
    """The values of b and x, among the field's curves, that get a linear map."""
    found = {c for curve in curves if curve.field == field for c in (curve.b, curve.x)}
    return sorted(filter(pays, {field.reduce(c) for c in found}))
