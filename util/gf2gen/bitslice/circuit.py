# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Circuits of XOR and AND gates over slices, and the base cases built of them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Optional, Union

from .program import Cell


@dataclass(eq=False)
class Gate:
    code: str
    inputs: tuple[Gate | Cell, ...]


Wire = Union[Gate, Cell]
Value = Optional[Wire]  # None is the constant 0


def xor(*values: Value) -> Value:
    """The sum of the values, added from left to right."""
    total: Value = None
    for value in values:
        if value is not None:
            total = value if total is None else Gate("XOR", (total, value))
    return total


class Poly:
    """A polynomial's coefficients. Those beyond either end are 0."""

    def __init__(self, values: Iterable[Value]) -> None:
        self.values = list(values)

    @staticmethod
    def at(array: str, offset: int, length: int) -> Poly:
        return Poly(Cell(array, offset + i) for i in range(length))

    def __getitem__(self, i: int) -> Value:
        return self.values[i] if 0 <= i < len(self.values) else None


def inputs_first(values: Iterable[Value]) -> list[Gate]:
    """The gates that the values depend on, each after its inputs."""
    found: dict[Gate, None] = {}

    def visit(value: Value) -> None:
        if isinstance(value, Gate) and value not in found:
            for wire in value.inputs:
                visit(wire)
            found[value] = None

    for value in values:
        visit(value)
    return list(found)


def fuse(outputs: Sequence[Value]) -> None:
    """Merges into each XOR an input gate that nothing else uses, in place."""
    gates = inputs_first(outputs)
    uses = Counter([*outputs, *(wire for gate in gates for wire in gate.inputs)])
    merged = {"AND": "XORAND", "XOR": "XOR3"}
    for gate in gates:
        if gate.code == "XOR":
            for other, inner in (gate.inputs, gate.inputs[::-1]):
                if isinstance(inner, Gate) and inner.code in merged and uses[inner] == 1:
                    gate.code, gate.inputs = merged[inner.code], (other, *inner.inputs)
                    break


def _schoolbook(a: Sequence[Value], b: Sequence[Value]) -> list[Value]:
    columns: list[list[Value]] = [[] for _ in range(2 * len(a) - 1)]
    for i, x in enumerate(a):
        for j, y in enumerate(b):
            if x is not None and y is not None:
                columns[i + j].append(Gate("AND", (x, y)))
    return [xor(*column) for column in columns]


def product(a: Sequence[Value], b: Sequence[Value], leaf: int) -> tuple[list[Value], list[Value]]:
    """a * b by refined Karatsuba, down to schoolbook on |leaf| terms or fewer.

    Returns its coefficients, and those of the schoolbook products in the order
    in which they are best computed.

        (a0 + X a1)(b0 + X b1) = (1 + X)(a0 b0 + X a1 b1) + X (a0 + a1)(b0 + b1)
    """
    n = len(a)
    if n <= leaf:
        columns = _schoolbook(a, b)
        return columns, columns
    k = (n + 1) // 2
    a_sum, b_sum = ([xor(p[i], p[k + i]) for i in range(k)] for p in (Poly(a), Poly(b)))
    parts = [product(x, y, leaf) for x, y in ((a[:k], b[:k]), (a[k:], b[k:]), (a_sum, b_sum))]
    low, high, middle = (Poly(coefficients) for coefficients, _ in parts)
    both = Poly(xor(low[i], high[i - k]) for i in range(3 * k))
    return (
        [xor(middle[i - k], both[i], both[i - k]) for i in range(2 * n - 1)],
        [column for _, columns in parts for column in columns],
    )
