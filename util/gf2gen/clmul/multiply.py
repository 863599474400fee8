# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Unreduced products and squares."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

from .circuit import Circuit, Limb, Sum, word

# Karatsuba's method on the words of a limb needs three products, and commutes
# with Karatsuba's method on the limbs. So operands travel as the triple
# (a, b, (a.l + a.h, b.l + b.h)), and products as (low, middle, high).
Triple = tuple[Limb, ...]


def add_triples(c: Circuit, *terms: Triple) -> Triple:
    return tuple(c.xor(*column) for column in zip(*terms))


def limb_product(c: Circuit, operands: Triple) -> Triple:
    a, b, sums = operands
    low = c.product("mul_ll", a, b)
    if word(a.bits | b.bits, 1) == 0:
        return low, low, c.zero
    return low, c.product("mul_lh", sums, sums), c.product("mul_hh", a, b)


def _karatsuba(c: Circuit, operands: Sequence[Triple]) -> list[Triple]:
    n = len(operands)
    terms: list[list[Triple]] = [[] for _ in range(2 * n - 1)]
    if n % 2 == 0:
        low, high = operands[: n // 2], operands[n // 2 :]
        p0, p2 = _karatsuba(c, low), _karatsuba(c, high)
        p1 = _karatsuba(c, [add_triples(c, x, y) for x, y in zip(low, high)])
        for i in range(n - 1):
            terms[i].append(p0[i])
            terms[i + n // 2].append(add_triples(c, p0[i], p2[i], p1[i]))
            terms[i + n].append(p2[i])
    else:
        # a_i b_j + a_j b_i = (a_i + a_j)(b_i + b_j) + a_i b_i + a_j b_j
        diagonal = [limb_product(c, x) for x in operands]
        for i, column in enumerate(terms):
            column.append(add_triples(c, *diagonal[max(0, i - n + 1) : i + 1]))
        for i, j in combinations(range(n), 2):
            cross = limb_product(c, add_triples(c, operands[i], operands[j]))
            terms[i + j] = [add_triples(c, *terms[i + j], cross)]
    return [add_triples(c, *column) for column in terms]


def operands_of(c: Circuit, a: Sequence[Limb], b: Sequence[Limb]) -> list[Triple]:
    return [(x, y, c.xor(c.pair("ll", x, y), c.pair("hh", x, y))) for x, y in zip(a, b)]


def multiply(c: Circuit, a: Sequence[Limb], b: Sequence[Limb]) -> Sum:
    total = Sum(c)
    for i, (low, middle, high) in enumerate(_karatsuba(c, operands_of(c, a, b))):
        total.add(2 * i, low)
        total.add(2 * i + 1, c.xor(low, high, middle))
        total.add(2 * i + 2, high)
    return total


def square(c: Circuit, a: Sequence[Limb]) -> Sum:
    total = Sum(c)
    for i, limb in enumerate(a):
        total.add(4 * i, c.product("sqr_l", limb))
        total.add(4 * i + 2, c.product("sqr_h", limb))
    return total
