# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Write the descriptors of the built-in fields and curves."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path

from . import gls254, linear
from .clmul.reduce import barrett_of, tail_of
from .curves import Curve, fields_of, major_fields, read_curves
from .field import MAX_DEGREE, SIZES, Field
from .lattice import Lattice, is_koblitz, koblitz_lattice

MAX_SPLIT_DEGREE = 571  # the halves of a longer scalar overflow EC2_HALF_WORDS


def words_of(value: int, count: int) -> str:
    """The lowest words of a value, in two's complement."""
    return ", ".join(f"{value >> 64 * i & (1 << 64) - 1:#x}u" for i in range(count))


def matrix(name: str, images: Sequence[int], words: int) -> str:
    rows = "".join(f"    {words_of(image, words)},\n" for image in images)
    return f"static const uint64_t {name}[] EC2_ALIGNED = {{\n{rows}}};\n"


def _array(value: int) -> str:
    return f"{{ {words_of(value, max(1, (value.bit_length() + 63) // 64))} }}"


def _struct(members: dict[str, object]) -> str:
    lines = "".join(f"        .{name} = {value},\n" for name, value in members.items())
    return f"    {{\n{lines}    }},\n"


def _long_runs(field: Field) -> list[int]:
    """The runs of squarings in an inversion that are worth a table."""
    runs = ((field.m - 1) >> i for i in range(1, SIZES["MULTI_SQUARINGS"] + 1))
    return [run for run in runs if run >= SIZES["MIN_MULTI_SQUARING"]]


def _multi_squaring(field: Field, name: str, run: int) -> str:
    """As element.h describes it."""
    limbs, g = (field.words + 1) // 2, field.sqr(2, run)
    low = linear.powers(field, g, 64)
    high = linear.powers(field, field.mul(low[-1], g), SIZES["WORDS"])
    sliced = [power >> 128 * i for i in range(limbs) for power in high]
    joined = [power >> 128 * i for power in low for i in range(limbs)]
    return matrix(f"{name}_square{run}", joined + sliced, 2)


def _field(field: Field, name: str, index: int, runs: list[int]) -> str:
    entries = ", ".join(f"{{ {run}, {name}_square{run} }}" for run in runs)
    return _struct(
        {
            "m": field.m,
            "words": field.words,
            "id": index,
            "exponents": f"{{ {field} }}",
            "tail": _array(tail_of(field)),
            "barrett": _array(barrett_of(field)),
            "trace.w": _array(linear.trace_mask(field)),
            "sqrt_z.w": _array(field.sqrt(2)),
            "solver": f"{name}_solver",
            "multi_squarings": f"{{ {entries or '{ 0, NULL }'} }}",
        }
    )


def _lattice(name: str, lattice: Lattice) -> str:
    reciprocals = ", ".join(f"{{ {_array(r)} }}" for r in lattice.reciprocals)
    basis = ",\n        ".join(
        "{ " + ", ".join(f"{{ {{ {words_of(c, SIZES['HALF_WORDS'])} }} }}" for c in vector) + " }"
        for vector in lattice.basis
    )
    return (
        f"static const EC2_LATTICE {name} = {{\n    {{ {reciprocals} }},\n    {{ {basis} }}\n}};\n"
    )


def _family(curve: Curve) -> tuple[str, Lattice | None]:
    if is_koblitz(curve) and curve.field.m <= MAX_SPLIT_DEGREE:
        return "EC2_KOBLITZ", koblitz_lattice(curve)
    if gls254.is_gls254(curve):
        return "EC2_GLS254", gls254.gls254_lattice(curve)
    return "EC2_PLAIN", None


def _curve(curve: Curve, index: int, fields: list[Field]) -> str:
    family, lattice = _family(curve)
    radix = 1 << 64 * curve.field.words
    return _struct(
        {
            "name": f'"{curve.name}"',
            "id": index,
            "field": f"&ossl_ec2_fields[{fields.index(curve.field)}]",
            "a.w": _array(curve.a),
            "b.w": _array(curve.b),
            "sqrt_b.w": _array(curve.field.sqrt(curve.b)),
            "g.x.w": _array(curve.x),
            "g.y.w": _array(curve.y),
            "n.bits": curve.n.bit_length(),
            "n.words": curve.field.words,
            "n.n0": words_of(-pow(curve.n, -1, 1 << 64), 1),
            "n.n.w": _array(curve.n),
            "n.r1.w": _array(radix % curve.n),
            "n.r2.w": _array(radix**2 % curve.n),
            "h": curve.h,
            "family": family,
            "lattice": f"&lattice{index}" if lattice else "NULL",
        }
    )


def _matrices(field: Field, name: str, runs: list[int]) -> str:
    return matrix(f"{name}_solver", linear.quadratic_solver(field), field.words) + "".join(
        _multi_squaring(field, name, run) for run in runs
    )


def _gls254() -> str:
    runs = _long_runs(gls254.SUBFIELD)
    return (
        _matrices(gls254.SUBFIELD, "subfield", runs)
        + matrix("to_tower", gls254.to_tower(), 4)
        + matrix("from_tower", gls254.from_tower(), 4)
        + matrix("root_from_tower", gls254.root_from_tower(), 4)
        + "static const EC2_FIELD subfield[] = {\n"
        + _field(gls254.SUBFIELD, "subfield", -1, runs)
        + "};\nconst EC2_GLS254_BASIS ossl_ec2_gls254_basis = "
        + "{ subfield, to_tower, from_tower, root_from_tower };\n"
    )


def _index(curves: list[Curve], fields: list[Field]) -> str:
    below = (str(sum(f.m < m for f in fields)) for m in range(MAX_DEGREE + 2))
    text = f"const uint16_t ossl_ec2_fields_below[] = {{ {', '.join(below)} }};\n"
    for field in fields:
        over = "".join(f"&ossl_ec2_curves[{i}], " for i, c in enumerate(curves) if c.field == field)
        text += f"static const EC2_CURVE *const {field.name}_curves[] = {{ {over}NULL }};\n"
    lists = "".join(f"    {field.name}_curves,\n" for field in fields)
    return f"{text}const EC2_CURVE *const *const ossl_ec2_curves_over[] = {{\n{lists}}};\n"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("curves", type=Path, help="the curve list")


def run(args: argparse.Namespace) -> str:
    curves = read_curves(args.curves)
    fields = fields_of(curves)
    # Tau-adic digits need long runs of squarings too, so a Koblitz curve gains twice.
    worthy = major_fields(curves) | {curve.field for curve in curves if is_koblitz(curve)}
    runs = {field: _long_runs(field) if field in worthy else [] for field in fields}
    parts = [
        "/* Generated by util/gen_gf2_split.py curves.  Do not edit. */\n",
        '#include "curve/gls254.h"\n#include "field/field.h"\n',
    ]
    for field in fields:
        parts.append(_matrices(field, field.name, runs[field]))
    parts.append(_gls254())
    for index, curve in enumerate(curves):
        if lattice := _family(curve)[1]:
            parts.append(_lattice(f"lattice{index}", lattice))
    for kind, entries in (
        ("field", [_field(f, f.name, i, runs[f]) for i, f in enumerate(fields)]),
        ("curve", [_curve(curve, i, fields) for i, curve in enumerate(curves)]),
    ):
        parts.append(
            f"const EC2_{kind.upper()} ossl_ec2_{kind}s[] = {{\n{''.join(entries)}}};\n"
            f"const size_t ossl_ec2_{kind}_count = {len(entries)};\n"
        )
    return "\n".join([*parts, _index(curves, fields)])
