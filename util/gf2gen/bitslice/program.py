# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""The programs that the stages hand to the emitter.

Their unit of data is a slice: one coefficient of a polynomial, in every lane.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

# The arrays of a routine: result, operands and scratch.
RESULT, LEFT, RIGHT, SCRATCH = "r", "a", "b", "t"
# These two are local variables. A carry outlives an iteration of a loop.
REGISTER, CARRY = "v", "c"


class Cell(NamedTuple):
    """array[offset + stride * i], where i counts a loop's iterations."""

    array: str
    offset: int
    stride: int = 0

    @property
    def is_local(self) -> bool:
        return self.array in (REGISTER, CARRY)


class Op(NamedTuple):
    """target = code(sources).

    The codes are ZERO, COPY, XOR, AND, XOR3, and XORAND, which is x ^ (y & z).
    LOAD is a COPY that the compiler must not repeat for each use.
    """

    code: str
    target: Cell
    sources: tuple[Cell, ...]


@dataclass(frozen=True)
class Loop:
    count: int
    body: tuple[Op, ...]


@dataclass(frozen=True)
class Call:
    """Runs a routine on the arrays that begin at these cells."""

    routine: Routine
    arguments: tuple[Cell, ...]


@dataclass(frozen=True, eq=False)
class Routine:
    """A C function. Routines with the same name are the same on one ISA."""

    name: str
    parameters: tuple[str, ...]
    steps: tuple[Loop | Call, ...]
    scratch: int = 0  # slices of SCRATCH that it and its callees use
    pinned: bool = False  # the compiler is to keep its order and its spills


def callees_first(roots: Iterable[Routine]) -> list[Routine]:
    """Every routine that the roots need, once each."""
    found: dict[str, Routine] = {}

    def visit(routine: Routine) -> None:
        if routine.name not in found:
            for step in routine.steps:
                if isinstance(step, Call):
                    visit(step.routine)
            found[routine.name] = routine

    for root in roots:
        visit(root)
    return list(found.values())


def cells(body: Iterable[Op]) -> Iterator[Cell]:
    for op in body:
        yield op.target
        yield from op.sources


def _strides(first: list[Op], second: list[Op]) -> list[int] | None:
    """How far each cell moves between two bodies, if nothing else differs."""
    if [op.code for op in first] != [op.code for op in second]:
        return None
    pairs = list(zip(cells(first), cells(second)))
    if any(x.array != y.array or (x.is_local and x != y) for x, y in pairs):
        return None
    return [y.offset - x.offset for x, y in pairs]


def _with_strides(body: list[Op], strides: list[int]) -> tuple[Op, ...]:
    stride = iter(strides)
    return tuple(
        Op(
            op.code,
            op.target._replace(stride=next(stride)),
            tuple(cell._replace(stride=next(stride)) for cell in op.sources),
        )
        for op in body
    )


def roll(iterations: Iterable[list[Op]]) -> list[Loop]:
    """Turns each run of iterations whose cells move evenly into one loop.

    A stage can thus spell out every iteration, and leave its edges to this.
    """
    bodies = [body for body in iterations if body]
    moves = [*map(_strides, bodies, bodies[1:]), None]
    loops = []
    start = 0
    while start < len(bodies):
        body, strides, count = bodies[start], moves[start], 1
        if strides is not None:
            while moves[start + count - 1] == strides:
                count += 1
            loops.append(Loop(count, _with_strides(body, strides)))
        else:
            loops.append(Loop(1, tuple(body)))
        start += count
    return loops
