# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""The lattices that split a scalar by an endomorphism (crypto/ec/ec2/scalar/split.c)."""

from __future__ import annotations

from dataclasses import dataclass

from .curves import Curve
from .field import InputError

Vector = tuple[int, int]


@dataclass(frozen=True)
class Lattice:
    reciprocals: tuple[int, int]
    basis: tuple[Vector, Vector]


def lattice(curve: Curve, u: Vector, v: Vector, spare_bits: int) -> Lattice:
    """From a basis whose first vector starts odd and whose second starts even.

    The coordinates of a scalar are then off by less than 2^-(spare_bits + 1).
    """
    determinant = u[0] * v[1] - u[1] * v[0]
    scale = 1 << 64 * curve.field.words
    if abs(determinant) != curve.n or curve.n << spare_bits > scale or (u[0] - v[0]) % 2 == 0:
        raise InputError(f"the endomorphism of {curve.name} does not suit its order")
    # (k, 0) = (k v[1] u - k u[1] v) / determinant
    reciprocals, basis = [], []
    for vector, numerator in ((u, v[1]), (v, -u[1])):
        sign = 1 if numerator * determinant >= 0 else -1
        basis.append((sign * vector[0], sign * vector[1]))
        reciprocals.append((abs(numerator) * scale + curve.n // 2) // curve.n)
    return Lattice((reciprocals[0], reciprocals[1]), (basis[0], basis[1]))


def is_koblitz(curve: Curve) -> bool:
    return curve.b == 1 and (curve.a, curve.h) in ((0, 4), (1, 2))


def koblitz_lattice(curve: Curve) -> Lattice:
    """Multiples of 1 + tau + ... + tau^(m-1), in the basis (1, s) of tau.h."""
    sign = 1 if curve.a else -1

    def times_s(x: Vector) -> Vector:
        return -2 * x[1], x[0] + x[1]

    delta = 0, 0
    for _ in range(curve.field.m):
        one, ess = times_s(delta)
        delta = sign * one + 1, sign * ess
    return lattice(curve, delta, times_s(delta), spare_bits=5)
