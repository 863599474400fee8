# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Polynomial multipliers: straight-line base cases, and loops for the splits.

For operands of n slices a multiplier writes 2n - 1 slices to r, which must
overlap neither them nor its scratch.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from ..isas import Isa
from .circuit import Poly, Value, fuse, product, xor
from .program import (
    CARRY,
    LEFT,
    RESULT,
    RIGHT,
    SCRATCH,
    Call,
    Cell,
    Loop,
    Routine,
    roll,
)
from .schedule import allocate, assign, order
from .strategy import Strategy

PARAMETERS = (RESULT, LEFT, RIGHT, SCRATCH)

Outputs = dict[Cell, Value]


def _base_case(name: str, n: int, isa: Isa) -> Routine:
    a, b = (Poly.at(array, 0, n).values for array in (LEFT, RIGHT))
    outputs, columns = product(a, b, isa.leaf)
    if isa.ternary:
        fuse(outputs)
    targets = {value: Cell(RESULT, i) for i, value in enumerate(outputs)}
    body, slots = allocate(order(outputs, columns), targets, isa.registers)
    return Routine(name, PARAMETERS, (Loop(1, tuple(body)),), slots, pinned=True)


class _Split:
    """One level of recursion, over products of k terms.

    Its scratch is a row of slots of 2k slices. Slot j + 1 holds the operands of
    the product that goes to slot j, so each product reuses dead operands' room.
    """

    def __init__(self, inner: Routine, k: int, slots: int, isa: Isa) -> None:
        self.inner, self.k, self.slots, self.isa = inner, k, slots, isa
        self.steps: list[Loop | Call] = []
        self.scratch = 2 * k * (slots + 1)

    def loop(self, iterations: Iterator[Outputs]) -> None:
        self.steps += roll(assign(outputs, self.isa) for outputs in iterations)

    def operands(self, array: str, i: int, values: list[Value]) -> Outputs:
        """Makes the values term i of the left or right operand of each slot."""
        offset = i + (self.k if array == RIGHT else 0)
        return {
            Cell(SCRATCH, 2 * self.k * (j + 1) + offset): value for j, value in enumerate(values)
        }

    def multiply(self, r: Cell, a: Cell, b: Cell) -> Poly:
        self.steps.append(Call(self.inner, (r, a, b, Cell(SCRATCH, self.scratch))))
        return Poly.at(r.array, r.offset, 2 * self.k - 1)

    def multiply_slots(self) -> list[Poly]:
        k = self.k
        return [
            self.multiply(*(Cell(SCRATCH, (2 * j + i) * k) for i in (0, 2, 3)))
            for j in range(self.slots)
        ]

    def multiply_parts(self, ways: int) -> list[Poly]:
        """Multiplies part j of a by part j of b, into r at 2jk."""
        return [
            self.multiply(Cell(RESULT, 2 * at), Cell(LEFT, at), Cell(RIGHT, at))
            for at in range(0, ways * self.k, self.k)
        ]


def _combine(k: int, i: int, parts: list[Poly], sums: list[Poly]) -> list[Value]:
    """(1 + X)(p0 + X p1 + ...) + X s0 + X^3 s1 + ... at i, i + k, ...; X = z^k."""
    chain = Poly(
        xor(
            parts[j][i] if j < len(parts) else None,
            parts[j - 1][i + k] if j > 0 else None,
        )
        for j in range(len(parts) + 1)
    )
    halves = Poly(s[at] for s in sums for at in (i, i + k))
    return [xor(chain[j], chain[j - 1], halves[j - 1]) for j in range(len(parts) + 2)]


def _results(k: int, i: int, values: list[Value]) -> Outputs:
    """Puts the values at i, i + k, ..., but for the two that are there already."""
    return {Cell(RESULT, i + j * k): values[j] for j in range(1, len(values) - 1)}


def _two_way(split: _Split) -> None:
    """Refined Karatsuba: three products."""
    k = split.k

    def evaluate(array: str, i: int) -> Outputs:
        return split.operands(array, i, [xor(Cell(array, i), Cell(array, k + i))])

    split.loop(evaluate(LEFT, i) | evaluate(RIGHT, i) for i in range(k))
    parts = split.multiply_parts(2)
    sums = split.multiply_slots()
    split.loop(_results(k, i, _combine(k, i, parts, sums)) for i in range(k))


def _four_way(split: _Split) -> None:
    """Two levels of refined Karatsuba in one pass: nine products.

    With pS the product of the sums of the parts in S, the result is

        (1 + X^2)((1 + X)(p0 + X p1 + X^2 p2 + X^3 p3) + X p01 + X^3 p23)
            + X^2 ((1 + X)(p02 + X p13) + X p0123)
    """
    k = split.k

    def evaluate(array: str, i: int) -> Outputs:
        x0, x1, x2, x3 = (Cell(array, j * k + i) for j in range(4))
        x02, x13 = xor(x0, x2), xor(x1, x3)
        sums = [xor(x0, x1), xor(x2, x3), x02, x13, xor(x02, x13)]
        return split.operands(array, i, sums)

    def interpolate(i: int) -> Outputs:
        outer = Poly(_combine(k, i, parts, sums[:2]))
        middle = Poly(_combine(k, i, sums[2:4], sums[4:]))
        return _results(k, i, [xor(outer[j], outer[j - 2], middle[j - 2]) for j in range(8)])

    for array in (LEFT, RIGHT):
        split.loop(evaluate(array, i) for i in range(k))
    sums = split.multiply_slots()
    parts = split.multiply_parts(4)
    split.loop(map(interpolate, range(k)))


def _three_way(split: _Split) -> None:
    """Toom's method at X = 0, 1, z, z + 1 and infinity: five products.

    X is z^n and the top part has n - 2 terms, so that the value at z has
    k = n + 1. The bottom part takes k terms, to be multiplied where it lies.
    With d = p(z) + p(z + 1) and e = p(0) + p(1), two exact divisions give

        u = (p(0) + p(z) + z d) / (z^2 + z) + (z^2 + z + 1) p(inf)
        w = (d + e) / (z^2 + z)
        p = p(0) + (e + u + p(inf)) X + (u + w) X^2 + w X^3 + p(inf) X^4
    """
    k, n = split.k, split.k - 1
    length = 2 * (3 * n - 2) - 1

    def evaluate(array: str) -> Iterator[Outputs]:
        x0, x2 = Poly.at(array, 0, k), Poly.at(array, 2 * n, n - 2)
        x1 = Poly([None, *Poly.at(array, k, n - 1).values])
        for i in range(k):
            one, shifted = xor(x0[i], x1[i], x2[i]), xor(x1[i - 1], x2[i - 2])
            values = [one, xor(x0[i], shifted), xor(one, shifted), x2[i]]
            yield split.operands(array, i, values)

    def interpolate() -> Iterator[Outputs]:
        """Term i of a quotient by z^2 + z sums the dividend up to term i + 1."""
        carries = [Cell(CARRY, j) for j in range(6)]
        state = [None, None, xor(pz[0], pz1[0]), xor(p0[0], p1[0]), None, None]
        yield dict(zip(carries, state))
        written: set[int] = set()
        for i in range(2 * n):
            quotient, w, d, e, top1, top2 = carries
            next_d, next_e = xor(pz[i + 1], pz1[i + 1]), xor(p0[i + 1], p1[i + 1])
            next_quotient = xor(p0[i + 1], pz[i + 1], d, quotient)
            next_w = xor(next_d, next_e, w)
            shared = xor(top1, top2, next_quotient)  # u + p(inf)
            state = [next_quotient, next_w, next_d, next_e, top[i], top1]
            outputs = dict(zip(carries, state))
            terms = [None, xor(e, shared), xor(shared, top[i], next_w), next_w, None]
            for j, term in enumerate(terms):
                at = j * n + i
                cell = Cell(RESULT, at)
                if at < length and (term is not None or not n <= at < 5 * n):
                    ends = xor(p0[at], top[at - 4 * n])
                    outputs[cell] = xor(term, cell if at in written else ends)
                    written.add(at)
            yield outputs

    for array in (LEFT, RIGHT):
        split.loop(evaluate(array))
    p1, pz, pz1, top = split.multiply_slots()
    p0 = split.multiply(Cell(SCRATCH, 8 * k), Cell(LEFT, 0), Cell(RIGHT, 0))
    split.loop(interpolate())


# For each number of ways: how it is built, and its products of sums.
_SPLITS = {2: (_two_way, 1), 3: (_three_way, 4), 4: (_four_way, 5)}


@cache
def multiplier(strategy: Strategy, isa: Isa) -> Routine:
    name = "mul_" + str(strategy).lower().replace("-", "_")
    if not strategy.ways:
        return _base_case(name, strategy.base, isa)
    inner = multiplier(strategy.inner, isa)
    build, slots = _SPLITS[strategy.ways[0]]
    split = _Split(inner, strategy.inner.size, slots, isa)
    build(split)
    return Routine(name, PARAMETERS, tuple(split.steps), split.scratch + inner.scratch)
