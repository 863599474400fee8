# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""What the generator knows of each ISA; bitslice/vector.h has the primitives."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Isa:
    name: str
    registers: int  # that a base case may fill
    leaf: int  # the largest product that a base case leaves to schoolbook
    ternary: bool = False  # one instruction does c ^ (a & b), or a ^ b ^ c


ISAS = {
    isa.name: isa
    for isa in (
        Isa("portable", registers=11, leaf=6),
        Isa("sse2", registers=16, leaf=7),
        Isa("avx2", registers=16, leaf=7),
        Isa("avx512", registers=30, leaf=14, ternary=True),
        Isa("neon", registers=30, leaf=8),
    )
}
