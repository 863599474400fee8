# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Unreduced products and squares."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations, zip_longest

from .circuit import Circuit, Limb, Sum, word

# A polynomial in z^64, whose coefficients are limbs.
Row = list[Limb]


def _add(c: Circuit, *rows: Row) -> Row:
    return [c.xor(*column) for column in zip_longest(*rows, fillvalue=c.zero)]


def _word_product(c: Circuit, factors: Limb) -> Limb:
    if factors.op.startswith("pair_"):
        return c.product(factors.op.replace("pair", "mul"), *factors.operands)
    return c.product("mul_lh", factors, factors)


def _karatsuba(c: Circuit, factors: Row) -> Row:
    """Each limb holds a word of both factors, so that one addition serves both.

    With the factors cut into k parts in powers of t, P(i) as the product of two
    parts, and P(i, j) as that of the sums of parts i and j, the whole product is

        (1 + t + ... + t^(k - 1)) * sum of t^i P(i)  +  sum of t^(i + j) P(i, j).

    That takes 6, 9, 14, 23 and 36 products for 3, 4, 5, 7 and 9 words.
    """
    words = len(factors)
    if words == 1:
        return [_word_product(c, factors[0])]
    size = words // 3 if words in (3, 9) else (words + 1) // 2
    parts = [factors[at : at + size] for at in range(0, words, size)]

    def times_t(power: int, row: Row) -> Row:
        return [c.zero] * (power * size) + row

    # The reduction starts at the top, so that goes first, unless it is the shorter part.
    order = range(len(parts))[:: 1 if words % size else -1]
    diagonal = _add(c, *(times_t(i, _karatsuba(c, parts[i])) for i in order))
    total = _add(c, *(times_t(i, diagonal) for i in range(len(parts))))
    for i, j in combinations(range(len(parts)), 2):
        total = _add(c, total, times_t(i + j, _karatsuba(c, _add(c, parts[i], parts[j]))))
    return total


def multiply(c: Circuit, a: Sequence[Limb], b: Sequence[Limb]) -> Sum:
    factors = [
        c.pair(halves, x, y)
        for x, y in zip(a, b)
        for half, halves in enumerate(("ll", "hh"))
        if word(x.bits, half)
    ]
    total = Sum(c)
    for position, limb in enumerate(_karatsuba(c, factors)):
        total.add(position, limb)
    return total


def square(c: Circuit, a: Sequence[Limb]) -> Sum:
    total = Sum(c)
    for i, limb in enumerate(a):
        total.add(4 * i, c.product("sqr_l", limb))
        total.add(4 * i + 2, c.product("sqr_h", limb))
    return total
