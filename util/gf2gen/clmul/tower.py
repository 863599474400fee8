# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Kernels for GLS254's subfield, GF(2^127), whose elements are single limbs.

They reduce modulo z^128 + z^64 + z, whose shape allows fewer steps than the
general method in reduce.py finds.
"""

from __future__ import annotations

from .circuit import Circuit, Limb

# For Karatsuba's method, operands travel as (a, b, (a.l + a.h, b.l + b.h)), and
# products as (low, middle, high).
Triple = tuple[Limb, ...]


def add_triples(c: Circuit, *terms: Triple) -> Triple:
    return tuple(c.xor(*column) for column in zip(*terms))


def limb_product(c: Circuit, operands: Triple) -> Triple:
    a, b, sums = operands
    return c.product("mul_ll", a, b), c.product("mul_lh", sums, sums), c.product("mul_hh", a, b)


def _reduce(c: Circuit, low: Limb, middle: Limb, high: Limb) -> Limb:
    # Word 3 comes back at word 2. Then (word 2, word 3) comes back shifted by 1,
    # and word 2 at word 1. A product has no term z^255 to shift out.
    top = c.xor(high, c.pair("hl", c.xor(middle, high), c.zero))
    word1 = c.xor(middle, top, c.shift("shr", top, 63))
    return c.xor(low, c.shift("shl", top, 1), c.pair("ll", c.zero, word1))


def _finish(c: Circuit, *products: Triple) -> Limb:
    low, middle, high = add_triples(c, *products)
    return _reduce(c, low, c.xor(middle, low, high), high)


def _operands(c: Circuit, words: int) -> list[Triple]:
    limbs = zip(c.inputs("a", words), c.inputs("b", words))
    return [(x, y, c.xor(c.pair("ll", x, y), c.pair("hh", x, y))) for x, y in limbs]


def mul(c: Circuit) -> list[Limb]:
    return [_finish(c, limb_product(c, _operands(c, 2)[0]))]


def sqr(c: Circuit) -> list[Limb]:
    (a,) = c.inputs("a", 2)
    return [_reduce(c, c.product("sqr_l", a), c.zero, c.product("sqr_h", a))]


def dot(c: Circuit) -> list[Limb]:
    """a0 b0 + a1 b1"""
    return [_finish(c, *(limb_product(c, pair) for pair in _operands(c, 4)))]


def karatsuba(c: Circuit) -> list[Limb]:
    """(a0 + a1 u)(b0 + b1 u), where u^2 = u + 1."""
    x, y = _operands(c, 4)
    low, high, sums = (limb_product(c, t) for t in (x, y, add_triples(c, x, y)))
    return [_finish(c, low, high), _finish(c, low, sums)]
