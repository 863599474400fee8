# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Straight-line programs on the 64-bit words of one lane."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ..field import poly_mul

WORD = (1 << 64) - 1

# What each primitive of crypto/ec/clmul/lanes.h computes. Only a product has 128 bits.
SEMANTICS: dict[str, Callable[..., int]] = {
    "zero": lambda: 0,
    "same": lambda a: a,
    "xor": lambda a, b: a ^ b,
    "and": lambda a, mask: a & mask,
    "shl": lambda a, n: a << n & WORD,
    "shr": lambda a, n: a >> n,
    "funnel": lambda high, low, n: (high << n | low >> 64 - n) & WORD,
    "product": poly_mul,
    "low": lambda p: p & WORD,
    "high": lambda p: p >> 64,
    "square_low": lambda a: poly_mul(a, a) & WORD,
    "square_high": lambda a: poly_mul(a, a) >> 64,
}


@dataclass(frozen=True, eq=False)
class Word:
    """A value of the program. `bits` has every bit that it might have set."""

    op: str
    operands: tuple[Word, ...]
    immediates: tuple[int, ...]
    bits: int


Poly = list[Word]  # the lowest word first


class Program:
    """Builds words, sharing equal ones and dropping those known to be zero."""

    def __init__(self) -> None:
        self._made: dict[tuple[str, tuple[Word, ...], tuple[int, ...]], Word] = {}
        self.zero = self._made["zero", (), ()] = Word("zero", (), (), 0)

    def _word(self, bits: int, op: str, *args: Word | int) -> Word:
        if bits == 0:
            return self.zero
        key = (
            op,
            tuple(arg for arg in args if isinstance(arg, Word)),
            tuple(arg for arg in args if isinstance(arg, int)),
        )
        return self._made.setdefault(key, Word(*key, bits))

    def apply(self, op: str, *args: Word | int) -> Word:
        """Any primitive in which a bit of an operand never clears one of the result."""
        bits = SEMANTICS[op](*(arg.bits if isinstance(arg, Word) else arg for arg in args))
        return self._word(bits, op, *args)

    def inputs(self, name: str, bits: int) -> Poly:
        ones = (1 << bits) - 1
        return [self._word(ones >> 64 * i & WORD, name, i) for i in range((bits + 63) // 64)]

    def narrow(self, a: Word, bits: int) -> Word:
        """The same word, which the caller knows to have only so many bits."""
        return self._word(a.bits & (1 << bits) - 1, "same", a)

    def xor(self, a: Word, b: Word) -> Word:
        if a is self.zero or b is self.zero:
            return b if a is self.zero else a
        return self.zero if a is b else self._word(a.bits | b.bits, "xor", a, b)

    def product(self, a: Word, b: Word) -> Poly:
        if a is self.zero or b is self.zero:
            return []
        whole = self._word((1 << poly_mul(a.bits, b.bits).bit_length()) - 1, "product", a, b)
        return [self.apply("low", whole), self.apply("high", whole)]

    def add(self, *terms: Poly) -> Poly:
        total = [self.zero] * max(map(len, terms))
        for term in terms:
            for i, word in enumerate(term):
                total[i] = self.xor(total[i], word)
        return total

    def _funnel(self, high: Word, low: Word, n: int) -> Word:
        if n == 0:
            return high
        if high.bits << n & WORD == 0:
            return self.apply("shr", low, 64 - n)
        if low.bits >> 64 - n == 0:
            return self.apply("shl", high, n)
        return self.apply("funnel", high, low, n)

    def shift(self, a: Poly, n: int) -> Poly:
        """a z^n, less any terms below 1."""
        whole, rest = divmod(n, 64)

        def at(i: int) -> Word:
            return a[i - whole] if 0 <= i - whole < len(a) else self.zero

        result = [self._funnel(at(i), at(i - 1), rest) for i in range(len(a) + whole + 1)]
        while result and result[-1] is self.zero:
            result.pop()
        return result

    def truncate(self, a: Poly, bits: int) -> Poly:
        *low, top = self.add(a, [self.zero] * ((bits + 63) // 64))[: (bits + 63) // 64]
        mask = WORD >> -bits % 64
        return [*low, self.apply("and", top, mask) if top.bits & ~mask else top]

    def steps(self, outputs: Sequence[Word]) -> list[Word]:
        """The words that the outputs need, each after its operands."""
        needed = set(outputs)
        for word in reversed(self._made.values()):
            if word in needed:
                needed.update(word.operands)
        return [word for word in self._made.values() if word in needed]

    def evaluate(self, outputs: Sequence[Word], inputs: Mapping[str, int]) -> int:
        values: dict[Word, int] = {}
        for word in self.steps(outputs):
            if word.op in SEMANTICS:
                args = [values[operand] for operand in word.operands]
                values[word] = SEMANTICS[word.op](*args, *word.immediates)
            else:
                values[word] = inputs[word.op] >> 64 * word.immediates[0] & WORD
        return sum(values[word] << 64 * i for i, word in enumerate(outputs))
