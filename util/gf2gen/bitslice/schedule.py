# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Turns circuits into instructions: their order, their registers, their spills."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from ..isas import Isa
from .circuit import Gate, Value, Wire, fuse, inputs_first
from .program import REGISTER, SCRATCH, Cell, Op

NEVER = 1 << 30


def assign(outputs: Mapping[Cell, Value], isa: Isa, load_once: bool = False) -> list[Op]:
    """A short body that reads all its inputs before it writes any output.

    Its registers are left to the compiler. |load_once| suits a body whose speed
    is set by its loads; it also stops the compiler from vectorising scalar code.
    """
    values = list(outputs.values())
    if isa.ternary:
        fuse(values)
    body: list[Op] = []
    places: dict[Wire, Cell] = {}

    def compute(wire: Wire, code: str, sources: tuple[Cell, ...]) -> None:
        places[wire] = Cell(REGISTER, len(body))
        body.append(Op(code, places[wire], sources))

    def place(wire: Wire) -> Cell:
        if isinstance(wire, Gate) or wire in places:
            return places[wire]
        if not load_once or uses[wire] == 1:
            return wire
        compute(wire, "LOAD", (wire,))
        return places[wire]

    gates = inputs_first(values)
    uses = Counter([*values, *(wire for gate in gates for wire in gate.inputs)])
    for gate in gates:
        compute(gate, gate.code, tuple(map(place, gate.inputs)))
    changed = {cell: value for cell, value in outputs.items() if value != cell}
    for value in changed.values():
        if isinstance(value, Cell) and value not in places:
            compute(value, "COPY", (value,))
    return body + [
        Op("ZERO", cell, ()) if value is None else Op("COPY", cell, (places[value],))
        for cell, value in changed.items()
    ]


def order(outputs: Sequence[Value], columns: Sequence[Value]) -> list[Gate]:
    """The gates, in an order that keeps few values alive.

    The columns come in their given order. A sum of operands waits until a
    column needs it; a sum of columns is formed as soon as it can be.
    """
    gates = inputs_first(outputs)
    live, feeding = set(gates), set(inputs_first(columns))
    users = defaultdict(list)
    for gate in gates:
        if gate not in feeding:
            for wire in gate.inputs:
                users[wire].append(gate)
    done: dict[Gate, None] = {}

    def finish(gate: Gate) -> None:
        done[gate] = None
        for user in users[gate]:
            if user not in done and all(
                wire in done or isinstance(wire, Cell) for wire in user.inputs
            ):
                finish(user)

    for gate in inputs_first(columns):
        if gate in live:
            finish(gate)
    return list(done)


class _Allocator:
    """Belady's rule: the value that is needed last gives up its register."""

    def __init__(self, gates: Sequence[Gate], registers: int) -> None:
        self.body: list[Op] = []
        self.free = [Cell(REGISTER, i) for i in reversed(range(registers))]
        self.held: dict[Wire, Cell] = {}
        self.stored: dict[Wire, Cell] = {}
        self.free_slots: list[Cell] = []
        self.slots = 0
        self.uses: dict[Wire, list[int]] = defaultdict(lambda: [NEVER])
        for time in reversed(range(len(gates))):
            for wire in gates[time].inputs:
                self.uses[wire].append(time)
                if isinstance(wire, Cell):
                    self.stored[wire] = wire

    def next_use(self, wire: Wire) -> int:
        return self.uses[wire][-1]

    def victim(self, keep: Sequence[Wire] = ()) -> Wire:
        return max((w for w in self.held if w not in keep), key=self.next_use)

    def take_register(self, keep: Sequence[Wire] = ()) -> Cell:
        if self.free:
            return self.free.pop()
        wire = self.victim(keep)
        if wire not in self.stored:
            if not self.free_slots:
                self.free_slots.append(Cell(SCRATCH, self.slots))
                self.slots += 1
            self.store(wire, self.free_slots.pop())
        return self.held.pop(wire)

    def store(self, wire: Wire, cell: Cell) -> None:
        self.body.append(Op("COPY", cell, (self.held[wire],)))
        self.stored[wire] = cell

    def release(self, wire: Wire) -> None:
        if self.next_use(wire) == NEVER:
            if wire in self.held:
                self.free.append(self.held.pop(wire))
            if wire in self.stored and self.stored[wire].array == SCRATCH:
                self.free_slots.append(self.stored.pop(wire))

    def compute(self, gate: Gate) -> None:
        for wire in gate.inputs:
            self.uses[wire].pop()
        # An input stays a memory operand unless a register would serve it again.
        for wire in gate.inputs:
            if wire not in self.held and self.next_use(wire) < (
                NEVER if self.free else self.next_use(self.victim(gate.inputs))
            ):
                register = self.take_register(gate.inputs)
                self.body.append(Op("COPY", register, (self.stored[wire],)))
                self.held[wire] = register
        sources = tuple(self.held.get(w) or self.stored[w] for w in gate.inputs)
        # A spill comes before the gate, so it must not take an input's slot.
        if not any(w in self.held and self.next_use(w) == NEVER for w in gate.inputs):
            self.free.append(self.take_register())
        for wire in gate.inputs:
            self.release(wire)
        self.held[gate] = self.free.pop()
        self.body.append(Op(gate.code, self.held[gate], sources))


def allocate(
    gates: Sequence[Gate], outputs: Mapping[Value, Cell], registers: int
) -> tuple[list[Op], int]:
    """Straight-line code for the gates, and how many scratch slices it spills to.

    No output cell may be an input.
    """
    allocator = _Allocator(gates, registers)
    for gate in gates:
        allocator.compute(gate)
        if gate in outputs:
            allocator.store(gate, outputs[gate])
            allocator.release(gate)
    return allocator.body, allocator.slots
