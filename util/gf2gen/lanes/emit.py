# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Writes the programs as C, in the vocabulary of crypto/ec/clmul/lanes.h."""

from __future__ import annotations

from collections.abc import Callable

from ..clmul.emit import MAX_WORDS, NOTICE
from ..curves import Curve, fields_of, major_fields
from ..field import Field
from ..graph import Node, Poly
from .arithmetic import reduce, tower_multiply, tower_square
from .words import SEMANTICS, Words

Body = Callable[[Words], Poly]


def product_body(words: int) -> Body:
    return lambda p: p.multiply(p.inputs("a", 64 * words), p.inputs("b", 64 * words))


def reduce_body(field: Field) -> Body:
    bits = 2 * field.m - 1
    return lambda p: reduce(p, p.inputs("a", bits), field.exponents, bits)


def mul_body(field: Field) -> Body:
    m = field.m
    return lambda p: reduce(
        p, p.multiply(p.inputs("a", m), p.inputs("b", m)), field.exponents, 2 * m - 1
    )


def sqr_body(field: Field) -> Body:
    m = field.m
    return lambda p: reduce(p, p.square(p.inputs("a", m)), field.exponents, 2 * m - 1)


def tower_mul_body(p: Words) -> Poly:
    return tower_multiply(p, p.inputs("a", 256), p.inputs("b", 256))


def tower_sqr_body(p: Words) -> Poly:
    return tower_square(p, p.inputs("a", 256))


def _statement(word: Node, names: dict[Node, str]) -> str:
    name = names[word]
    args = ", ".join(
        [*(names[operand] for operand in word.operands), *(f"{n:#x}u" for n in word.immediates)]
    )
    if word.op == "product":
        return f"const W {name}e = w_mul_even({args}), {name}o = w_mul_odd({args});"
    if word.op in ("low", "high"):
        args = f"{args}e, {args}o"
    return f"const W {name} = w_{word.op}({args});"


def _function(head: str, body: Body) -> str:
    """Every operand is read before a result is written, so the two may be the same."""
    graph = Words()
    outputs = body(graph)
    steps = graph.program(outputs)
    names = {
        word: f"t{i}" if word.op in SEMANTICS else f"{word.op}[{word.immediates[0]}]"
        for i, word in enumerate(steps)
    }
    lines = [_statement(word, names) for word in steps if word.op in SEMANTICS]
    lines += [f"r[{i}] = {names[word]};" for i, word in enumerate(outputs)]
    return head + "\n{\n" + "".join(f"    {line}\n" for line in lines) + "}\n"


def _own(name: str, words: int, mul: Body, sqr: Body) -> str:
    """Copying these into each step gains under 4%, and doubles the code."""
    return (
        _function(f"W_CALL void {name}_mul(W *r, const W *a, const W *b)", mul)
        + _function(f"W_CALL void {name}_sqr(W *r, const W *a)", sqr)
        + f"#define KERNEL(name) {name}_##name\n#define WORDS {words}\n"
    )


def _shared(field: Field) -> str:
    head = f"W_CALL void {field.name}_reduce(const EC2_FIELD *f, W *r, W *a)"
    return (
        _function(head, reduce_body(field))
        + f"static const SHARED {field.name}_shared = "
        + f"SHARED_KERNEL({field.words}, {field.name}_reduce);\n"
        + f"#define {field.name}_ops {field.name}_shared.ops\n"
    )


def _field(field: Field, major: bool) -> str:
    if not major:
        return _shared(field)
    return (
        f"#ifdef V_COMPACT\n{_shared(field)}#else\n"
        + _own(field.name, field.words, mul_body(field), sqr_body(field))
        + '#include "lanes_steps.inc"\n'
        + "static const EC2_BATCH_OPS KERNEL(ops) = BATCH_OPS(WORDS, KERNEL, row_is_zero);\n"
        + "#undef KERNEL\n#undef WORDS\n#endif\n"
    )


def source(curves: list[Curve]) -> str:
    fields, widths = fields_of(curves), range(1, MAX_WORDS + 1)
    head = "W_CALL void product{}(W *r, const W *a, const W *b)"
    return "\n".join(
        [
            NOTICE,
            *(_function(head.format(words), product_body(words)) for words in widths),
            "static const SHARED any_field[] = {",
            *(f"    SHARED_KERNEL({words}, reduce_any)," for words in widths),
            "};\n",
            *(_field(field, field in major_fields(curves)) for field in fields),
            "static const EC2_BATCH_OPS *const built_in[] = {",
            *(f"    &{field.name}_ops," for field in fields),
            "};\n",
            _own("tower", 4, tower_mul_body, tower_sqr_body) + '#include "lanes_tower.inc"\n',
        ]
    )
