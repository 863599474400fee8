# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Plain arithmetic in GF(2^m), on integers whose bits are coefficients."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

LIBRARY = Path(__file__).resolve().parents[2] / "crypto" / "ec" / "ec2"
SIZES = {
    name: int(value)
    for name, value in re.findall(
        r"#define EC2_(\w+) (\d+)", (LIBRARY / "kernel" / "sizes.h").read_text(encoding="utf-8")
    )
}
MAX_DEGREE = SIZES["MAX_DEGREE"]


class InputError(Exception):
    """A bad argument or data file. The message says what to change."""


def set_bits(a: int) -> list[int]:
    """The exponents of the terms of a, in ascending order."""
    return [i for i, bit in enumerate(reversed(bin(a))) if bit == "1"]


def poly_mul(a: int, b: int) -> int:
    """The schoolbook product of two polynomials."""
    product = 0
    for i in set_bits(b):
        product ^= a << i
    return product


def poly_divmod(a: int, b: int) -> tuple[int, int]:
    quotient = 0
    while (shift := a.bit_length() - b.bit_length()) >= 0:
        quotient |= 1 << shift
        a ^= b << shift
    return quotient, a


@dataclass(frozen=True)
class Field:
    """GF(2)[z] modulo the polynomial with these exponents, highest first."""

    exponents: tuple[int, ...]

    @staticmethod
    def parse_exponents(text: str) -> Field:
        """Reads exponents such as "233,74,0"."""
        try:
            exponents = tuple(int(e) for e in text.split(","))
        except ValueError:
            exponents = ()
        if (
            len(exponents) not in (3, 5)
            or list(exponents) != sorted(set(exponents), reverse=True)
            or exponents[-1] != 0
            or exponents[0] > MAX_DEGREE
        ):
            raise InputError(
                f"'{text}' is not a trinomial or pentanomial: give 3 or 5 falling "
                f"exponents from at most {MAX_DEGREE} to 0, such as 233,74,0"
            )
        return Field(exponents)

    @staticmethod
    def parse(text: str) -> Field:
        """The same, for a polynomial that must be irreducible."""
        field = Field.parse_exponents(text)
        if not field.is_irreducible():
            raise InputError(f"the polynomial {text} is reducible")
        return field

    def __str__(self) -> str:
        return ",".join(map(str, self.exponents))

    @property
    def name(self) -> str:
        """A C identifier, such as f233_74."""
        return "f" + "_".join(map(str, self.exponents[:-1]))

    @property
    def m(self) -> int:
        return self.exponents[0]

    @property
    def words(self) -> int:
        return (self.m + 63) // 64

    @cached_property
    def modulus(self) -> int:
        return sum(1 << e for e in self.exponents)

    def reduce(self, a: int) -> int:
        while high := a >> self.m:
            for e in self.exponents:
                a ^= high << e
        return a

    def mul(self, a: int, b: int) -> int:
        return self.reduce(poly_mul(a, b))

    def sqr(self, a: int, times: int = 1) -> int:
        for _ in range(times):
            a = self.reduce(int(f"{a:b}", 4))
        return a

    def sqrt(self, a: int) -> int:
        return self.sqr(a, self.m - 1)

    def inv(self, a: int) -> int:
        """1 / a by Euclid's algorithm, or 0 if a has no inverse."""
        r0, r1, s0, s1 = self.modulus, a, 0, 1
        while r1:
            quotient, rest = poly_divmod(r0, r1)
            r0, r1, s0, s1 = r1, rest, s1, s0 ^ poly_mul(s1, quotient)
        return s0 if r0 == 1 else 0

    def is_irreducible(self) -> bool:
        """Rabin's test."""
        return self.sqr(2, self.m) == 2 and all(
            self.inv(self.sqr(2, d) ^ 2) for d in range(1, self.m) if self.m % d == 0
        )
