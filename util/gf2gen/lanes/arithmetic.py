# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Products, squares and reduction of polynomials, as programs on words."""

from __future__ import annotations

from collections.abc import Sequence

from .words import Poly, Program

# GLS254's subfield is reduced by z (z^127 + z^63 + 1), which fills two words.
SUBFIELD_MULTIPLE = (128, 64, 1)


def multiply(p: Program, a: Poly, b: Poly) -> Poly:
    """Karatsuba's method in two or three parts, refined as in Bernstein's Batch binary Edwards.

    That takes 3, 6, 9, 14, 18, 23, 27 and 36 products for 2 to 9 words.
    """
    if len(a) <= 1:
        return p.product(a[0], b[0])
    count = 3 if len(a) in (3, 9) else 2
    size = -(-len(a) // count)
    x, y = ([c[i : i + size] for i in range(0, len(c), size)] for c in (a, b))

    def at(place: int, term: Poly) -> Poly:
        return [p.zero] * (place * size) + term

    # (1 + t + ...) (x0 y0 + t x1 y1 + ...) + the sum of t^(i + j) (xi + xj) (yi + yj)
    diagonal = p.add(*(at(i, multiply(p, x[i], y[i])) for i in range(count)))
    total = p.add(*(at(i, diagonal) for i in range(count)))
    for j in range(count):
        for i in range(j):
            total = p.add(total, at(i + j, multiply(p, p.add(x[i], x[j]), p.add(y[i], y[j]))))
    return total[: 2 * len(a)]


def square(p: Program, a: Poly) -> Poly:
    return [p.apply(half, word) for word in a for half in ("square_low", "square_high")]


def reduce(p: Program, c: Poly, exponents: Sequence[int], bits: int) -> Poly:
    """c, which has so many bits, modulo the polynomial. Without carries, the quotient is exact."""
    m, *tail = exponents
    quotient = rest = p.shift(c[: (bits + 63) // 64], -m)[: (bits - m + 63) // 64]
    while (bits := bits - (m - tail[0])) > m:
        rest = p.add(*(p.shift(rest, e - m) for e in tail))[: (bits - m + 63) // 64]
        quotient = p.add(quotient, rest)
    if len(tail) == 4 and tail[0] == tail[1] + tail[2]:
        # The tail is (z^i + 1) (z^j + 1), which saves a shift.
        quotient, tail = p.add(quotient, p.shift(quotient, tail[2])), [tail[1], 0]
    return p.truncate(p.add(c, *(p.shift(quotient, e) for e in reversed(tail))), m)


def _subfield(p: Program, c: Poly) -> Poly:
    return reduce(p, [*c[:3], p.narrow(c[3], 63)], SUBFIELD_MULTIPLE, 255)


def tower_multiply(p: Program, a: Poly, b: Poly) -> Poly:
    """(a0 + a1 u)(b0 + b1 u), where u^2 = u + 1."""
    low = multiply(p, a[:2], b[:2])
    first = _subfield(p, p.add(low, multiply(p, a[2:], b[2:])))
    sums = multiply(p, p.add(a[:2], a[2:]), p.add(b[:2], b[2:]))
    return first + _subfield(p, p.add(low, sums))


def tower_square(p: Program, a: Poly) -> Poly:
    first, second = (_subfield(p, square(p, half)) for half in (a[:2], a[2:]))
    return p.add(first, second) + second
