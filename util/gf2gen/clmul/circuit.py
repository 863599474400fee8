# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Straight-line programs on 128-bit limbs, each a pair of 64-bit words."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ..field import poly_mul

WORD = (1 << 64) - 1
LIMB = (1 << 128) - 1


def word(limb: int, half: int) -> int:
    return limb >> 64 * half & WORD


def pair(low: int, high: int) -> int:
    return low & WORD | (high & WORD) << 64


# What each primitive of crypto/ec/clmul/kernels.inc computes. A suffix of l
# or h names the word that is taken from each operand.
SEMANTICS: dict[str, Callable[..., int]] = {
    "zero": lambda: 0,
    "splat": lambda c: pair(c, c),
    "xor": lambda a, b: a ^ b,
    "xor3": lambda a, b, c: a ^ b ^ c,
    "shl": lambda a, n: pair(word(a, 0) << n, word(a, 1) << n),
    "shr": lambda a, n: pair(word(a, 0) >> n, word(a, 1) >> n),
    "pair_ll": lambda a, b: pair(word(a, 0), word(b, 0)),
    "pair_hh": lambda a, b: pair(word(a, 1), word(b, 1)),
    "pair_hl": lambda a, b: pair(word(a, 1), word(b, 0)),
    "mul_ll": lambda a, b: poly_mul(word(a, 0), word(b, 0)),
    "mul_hh": lambda a, b: poly_mul(word(a, 1), word(b, 1)),
    "mul_lh": lambda a, b: poly_mul(word(a, 0), word(b, 1)),
    "sqr_l": lambda a: poly_mul(word(a, 0), word(a, 0)),
    "sqr_h": lambda a: poly_mul(word(a, 1), word(a, 1)),
    "fold_ll": lambda a, b: poly_mul(word(a, 0), word(b, 0)),
    "fold_lh": lambda a, b: poly_mul(word(a, 0), word(b, 1)),
    "fold_hl": lambda a, b: poly_mul(word(a, 1), word(b, 0)),
    "fold_hh": lambda a, b: poly_mul(word(a, 1), word(b, 1)),
}


@dataclass(frozen=True, eq=False)
class Limb:
    """A value of the program. `bits` has every bit that it might have set."""

    op: str
    operands: tuple[Limb, ...]
    immediates: tuple[int, ...]
    bits: int


class Circuit:
    """Builds limbs, sharing equal ones and dropping those known to be zero."""

    def __init__(self) -> None:
        self._made: dict[tuple[str, tuple[Limb, ...], tuple[int, ...]], Limb] = {}
        self.zero = self._made["zero", (), ()] = Limb("zero", (), (), 0)

    def _limb(self, bits: int, op: str, *args: Limb | int) -> Limb:
        if bits == 0:
            return self.zero
        key = (
            op,
            tuple(arg for arg in args if isinstance(arg, Limb)),
            tuple(arg for arg in args if isinstance(arg, int)),
        )
        return self._made.setdefault(key, Limb(*key, bits))

    def inputs(self, name: str, words: int) -> list[Limb]:
        """The limbs of a named polynomial. A spare last word is zero."""
        return [
            self._limb(LIMB if 2 * i + 1 < words else WORD, name, i)
            for i in range((words + 1) // 2)
        ]

    def constant(self, value: int) -> Limb:
        return self._limb(pair(value, value), "splat", value)

    def xor(self, *terms: Limb) -> Limb:
        total = self.zero
        for term in terms:
            if term is total:
                total = self.zero
            elif total is self.zero:
                total = term
            elif term is not self.zero:
                total = self._limb(total.bits | term.bits, "xor", total, term)
        return total

    def shift(self, op: str, a: Limb, n: int) -> Limb:
        return self._limb(SEMANTICS[op](a.bits, n), op, a, n) if n else a

    def pair(self, halves: str, a: Limb, b: Limb) -> Limb:
        op = "pair_" + halves
        return self._limb(SEMANTICS[op](a.bits, b.bits), op, a, b)

    def product(self, op: str, *factors: Limb) -> Limb:
        """One word times one word: a mul_, sqr_ or fold_ primitive."""
        bits = SEMANTICS[op](*(f.bits for f in factors))
        if not op.startswith("sqr"):
            bits = (1 << bits.bit_length()) - 1
        return self._limb(bits, op, *factors)

    def remake(self, like: Limb, op: str, operands: Sequence[Limb]) -> Limb:
        """A limb with the immediates of another, and no more bits than that has."""
        return self._limb(like.bits, op, *operands, *like.immediates)

    def program(self, outputs: Sequence[Limb]) -> list[Limb]:
        """The limbs that the outputs need, each after its operands."""
        needed = set(outputs)
        for limb in reversed(self._made.values()):
            if limb in needed:
                needed.update(limb.operands)
        return [limb for limb in self._made.values() if limb in needed]

    def evaluate(self, outputs: Sequence[Limb], inputs: Mapping[str, int]) -> int:
        values: dict[Limb, int] = {}
        for limb in self.program(outputs):
            if limb.op in SEMANTICS:
                args = [values[operand] for operand in limb.operands]
                values[limb] = SEMANTICS[limb.op](*args, *limb.immediates)
            else:
                values[limb] = inputs[limb.op] >> 128 * limb.immediates[0] & LIMB
        return sum(values[limb] << 128 * i for i, limb in enumerate(outputs))


class Sum:
    """A long polynomial, kept as limbs that start at any word.

    Limbs that start at odd and at even words are shuffled together only when
    words are taken out, which costs one shuffle for each limb of the result.
    """

    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        # For each word: the limbs whose low half, or high half, belongs there.
        self._halves: tuple[dict[int, list[Limb]], dict[int, list[Limb]]] = ({}, {})

    def add(self, position: int, limb: Limb) -> None:
        for half in (0, 1):
            self._halves[half].setdefault(position + half, []).append(limb)

    def top(self) -> int:
        """The highest word that might not be zero, or -1."""
        return max(
            (
                position
                for half in (0, 1)
                for position, limbs in self._halves[half].items()
                if any(word(limb.bits, half) for limb in limbs)
            ),
            default=-1,
        )

    def _take(self, half: int, position: int) -> Limb:
        limbs = self._halves[half].pop(position, [])
        return self.circuit.xor(*limbs)

    def take_limb(self, position: int) -> Limb:
        """Removes the words at position and position + 1."""
        c = self.circuit
        aligned = self._take(0, position)
        if self._take(1, position + 1) is not aligned:
            raise AssertionError("half of an aligned limb is already gone")
        below, above = self._take(1, position), self._take(0, position + 1)
        return c.xor(aligned, c.pair("hl", below, above))

    def take_low(self, words: int) -> list[Limb]:
        """Removes the lowest words. A spare last word of the result is zero."""
        c = self.circuit
        limbs = [self.take_limb(i) for i in range(0, words - 1, 2)]
        if words % 2:
            low, high = self._take(0, words - 1), self._take(1, words - 1)
            limbs.append(c.xor(c.pair("ll", low, c.zero), c.pair("hl", high, c.zero)))
        return limbs
