# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Runs the C that the generator emits on symbolic slices.

A slice is an integer with one bit for each basis input, which is one coefficient
of a, or one pair of coefficients of a and b. It also has a degree in a and in b.
The machine refuses any gate whose result would not be linear in each, so a result
that is right on the basis is right on every input: a proof, not a sample.
"""

import re

A, B, AB = 1, 2, 3  # which operands a slice is linear in
ZERO = (0, 0)


def xor(x, y):
    assert x[0] == y[0] or ZERO in (x, y), "a sum of unlike terms"
    return x[0] | y[0], x[1] ^ y[1]


def conjoin(x, y):
    assert not x[0] & y[0], "a product that is not bilinear"
    return ZERO if ZERO in (x, y) else (AB, x[1] & y[1])


GATES = {
    "ZERO": lambda: ZERO,
    "XOR": xor,
    "AND": conjoin,
    "XOR3": lambda x, y, z: xor(xor(x, y), z),
    "XORAND": lambda x, y, z: xor(x, conjoin(y, z)),
}

FUNCTION = re.compile(r"^KERNEL void (\w+)\((.*?)\)\n\{\n(.*?)^\}", re.M | re.S)
ASSIGNMENT = re.compile(r"(.+?) = (?:VEC_(\w+)\((.*?)\)|(.+?));(?: VEC_PIN\(\1\);)?")
MEMORY = re.compile(r"(?:(\w)|\((\w) \+ (-?\d+) \* i\))\[(\d+)\]")


def _operand(text):
    """Python for a C operand. Pointer p is the array p_ from the offset p."""
    if re.fullmatch(r"[vc]\d+", text):
        return text
    plain, moving, stride, offset = MEMORY.fullmatch(text).groups()
    name = plain or moving
    return f"{name}_[{name} + {offset}{f' + {stride} * i' if moving else ''}]"


def _statement(line):
    if line.startswith(("VEC ", "ptrdiff_t ", "}")) or not line:
        return ""
    if loop := re.fullmatch(r"LOOP\(i, (\d+)\) \{", line):
        return f"for i in range({loop[1]}):"
    if assignment := ASSIGNMENT.fullmatch(line):
        target, gate, inputs, copied = assignment.groups()
        if copied:
            return f"{_operand(target)} = {_operand(copied)}"
        operands = (_operand(text) for text in inputs.split(", ") if text)
        return f"{_operand(target)} = {gate}({', '.join(operands)})"
    name, arguments = re.fullmatch(r"(\w+)\((.*)\);", line).groups()
    return f"{name}({re.sub(r'([a-z]) [+]', lambda p: f'{p[1]}_, {p[0]}', arguments)})"


class Machine:
    """The kernels of a generated source.

    Their arrays are dictionaries: reading a slice that was never written raises
    KeyError, and the keys show what was written.
    """

    def __init__(self, source):
        self.functions = dict(GATES)
        self.texts = {}
        for name, parameters, body in FUNCTION.findall(source):
            pointers = (f"{p[-1]}_, {p[-1]}" for p in parameters.split(", "))
            lines = [f"def {name}({', '.join(pointers)}):"]
            for line in body.splitlines():
                depth = len(line) - len(line.lstrip())
                lines.append(" " * depth + _statement(line.strip()))
            self.texts[name] = "\n".join(lines)
            exec(self.texts[name], self.functions)

    def run(self, name, *arrays):
        self.functions[name](*(word for array in arrays for word in (array, 0)))


def linear_input(n):
    """n slices, of which slice i is the coefficient a_i."""
    return {i: (A, 1 << i) for i in range(n)}


def bilinear_inputs(n):
    """The operands a and b, where bit n * i + j stands for a_i * b_j."""
    row, column = (1 << n) - 1, sum(1 << n * i for i in range(n))
    return (
        {i: (A, row << n * i) for i in range(n)},
        {j: (B, column << j) for j in range(n)},
    )


def schoolbook(n):
    """Slice k is the sum of a_i * b_j over i + j = k."""
    product, terms, first_column = {}, 0, sum(1 << n * i for i in range(n))
    for k in range(2 * n - 1):
        # Raise j in each term of the last slice, and add a_k * b_0.
        terms = terms << 1 & ~first_column & (1 << n * n) - 1
        if k < n:
            terms |= 1 << n * k
        product[k] = (AB, terms)
    return product
