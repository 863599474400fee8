# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Linear algebra over GF(2). A matrix is the list of the images of z^0, z^1, ..."""

from __future__ import annotations

from collections.abc import Sequence

from .field import Field, set_bits


def apply(matrix: Sequence[int], a: int) -> int:
    image = 0
    for i in set_bits(a):
        image ^= matrix[i]
    return image


def right_inverse(matrix: Sequence[int]) -> list[int]:
    """A map that takes each element of a square matrix's image to a preimage."""
    pivots: dict[int, tuple[int, int]] = {}
    for i, image in enumerate(matrix):
        source = 1 << i
        while image and (top := image.bit_length() - 1) in pivots:
            image, source = image ^ pivots[top][0], source ^ pivots[top][1]
        if image:
            pivots[top] = image, source
    inverse: list[int] = []
    for i in range(len(matrix)):
        image, source = pivots.get(i, (1 << i, 0))
        inverse.append(source ^ apply(inverse, image ^ 1 << i))
    return inverse


def trace_mask(field: Field) -> int:
    """Bit i is Tr(z^i), a power sum of f's roots, by Newton's identities."""
    gaps = [field.m - e for e in field.exponents[1:]]
    sums = [field.m % 2]
    for i in range(1, field.m):
        total = sum(sums[i - gap] for gap in gaps if gap < i)
        sums.append((total + (i if i in gaps else 0)) % 2)
    return sum(bit << i for i, bit in enumerate(sums))


def quadratic_solver(field: Field) -> list[int]:
    """Of a map that solves s^2 + s = c: the images of 1, z, z^3, z^5, ..."""
    solver = right_inverse([field.sqr(1 << i) ^ 1 << i for i in range(field.m)])
    return solver[:1] + solver[1::2]


def powers(field: Field, a: int, count: int) -> list[int]:
    """1, a, a^2, ..."""
    found = [1]
    while len(found) < count:
        found.append(field.mul(found[-1], a))
    return found
