# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""The tower in which GLS254 is computed: GF(2^127)[u] / (u^2 + u + 1).

A tower element c0 + c1 u is the integer c0 + c1 * 2^128.
"""

from __future__ import annotations

from . import linear
from .curves import Curve
from .field import Field
from .lattice import Lattice, lattice

SUBFIELD = Field((127, 63, 0))
FIELD = Field((254, 7, 2, 1, 0))

# The images in FIELD of the subfield's z and of u: the smallest roots of their
# polynomials.
Z = 0x2582976C87481CB965A56DB520C153AA2A023A65C5BE182B01383E7241D16E
U = 0x2A29A0D770B0E7C3F9C838EB8F4A9E857DFA064AFBEB68EBE8984BF0A72376A4

# A + B psi is zero on the subgroup.
A = 0x40000000000000009C668C30C05A9969
B = 0x3FFFFFFFFFFFFFFF639973CF3FA56696


def from_tower() -> list[int]:
    """The images of all 256 bits, since c0 and c1 may have a term z^127."""
    powers = linear.powers(FIELD, Z, 128)
    return powers + [FIELD.mul(power, U) for power in powers]


def root_from_tower() -> list[int]:
    """The fourth roots of those images."""
    return [FIELD.sqr(image, FIELD.m - 2) for image in from_tower()]


def to_tower() -> list[int]:
    images = from_tower()
    inverse = linear.right_inverse(images[:127] + images[128:255])
    return [c % (1 << 127) | c >> 127 << 128 for c in inverse] + [0, 0]


def is_gls254(curve: Curve) -> bool:
    """Whether a = u and b = z^27 + 1."""
    return curve.field == FIELD and (curve.a, curve.b) == (U, from_tower()[27] ^ 1)


def gls254_lattice(curve: Curve) -> Lattice:
    return lattice(curve, (A, B), (B, -A), spare_bits=2)
