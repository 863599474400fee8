# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Plain affine arithmetic on y^2 + xy = x^3 + ax^2 + b. None is the point at infinity."""

from __future__ import annotations

from . import linear
from .field import Field


def add(
    field: Field, a: int, p: tuple[int, int] | None, q: tuple[int, int] | None
) -> tuple[int, int] | None:
    if p is None or q is None:
        return p or q
    (x1, y1), (x2, y2) = p, q
    if x1 != x2:
        slope = field.mul(y1 ^ y2, field.inv(x1 ^ x2))
    elif y2 == x1 ^ y1:
        return None
    else:
        slope = x1 ^ field.mul(y1, field.inv(x1))
    x = field.sqr(slope) ^ slope ^ x1 ^ x2 ^ a
    return x, field.mul(slope, x1 ^ x) ^ x ^ y1


def multiply(field: Field, a: int, k: int, p: tuple[int, int]) -> tuple[int, int] | None:
    product = None
    for bit in f"{k:b}":
        product = add(field, a, product, product)
        if bit == "1":
            product = add(field, a, product, p)
    return product


def decompress(field: Field, a: int, b: int, x: int, y_bit: int) -> int:
    """SEC 1, section 2.3.4. If no point has this x, the y is not on the curve."""
    if x == 0:
        return field.sqrt(b)
    solver = linear.right_inverse([field.sqr(1 << i) ^ 1 << i for i in range(field.m)])
    root = linear.apply(solver, x ^ a ^ field.mul(b, field.inv(field.sqr(x))))
    return field.mul(x, root & ~1 | y_bit)
