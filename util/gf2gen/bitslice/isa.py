# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""What the generator knows of each ISA; bitslice/vector.h has the primitives."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Isa:
    name: str
    test: str  # a C expression that compiles, and is true, where the ISA runs
    registers: int  # that a base case may fill
    leaf: int  # the largest product that a base case leaves to schoolbook
    ternary: bool = False  # one instruction does c ^ (a & b), or a ^ b ^ c


def _x86(feature: str) -> str:
    return f'__builtin_cpu_supports("{feature}")'


ISAS = {
    isa.name: isa
    for isa in (
        Isa("portable", "1", registers=11, leaf=7),
        Isa("sse2", _x86("sse2"), registers=16, leaf=7),
        Isa("avx2", _x86("avx2"), registers=16, leaf=7),
        Isa("avx512", _x86("avx512f"), registers=30, leaf=14, ternary=True),
        Isa("neon", "__aarch64__", registers=30, leaf=8),
    )
}
