# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Write each ISA's window, batch size and costs, from the tuner's findings."""

from __future__ import annotations

import argparse
import re
from dataclasses import dataclass, replace
from pathlib import Path

from .curves import data_lines, fields_of, read_curves
from .field import Field, InputError

VERSION = "1"
MAX_WINDOW = 9
MAX_BATCH = 512
HEADER = """\
# How batches of k * G run.  'make tune' writes this file: see doc/generator.md.
# 'measured BACKEND/ISA CPU' starts a section, whose lines each give
#
#     FIELD WINDOW BATCH COST SINGLE-COST
#
# the exponents of a polynomial; the comb's window in bits; the items in a batch;
# the core cycles for each item of a pool's refill; and those for one k * G alone,
# or 0 if the ISA runs only batches.  The library takes the cheapest way that the
# CPU runs.  What has no line here gets an estimate.
"""


@dataclass(frozen=True)
class Plan:
    """Costs are cycles for one k * G; `single` is 0 where there is no such path."""

    window: int
    size: int
    batch: int
    single: int
    cpu: str = ""  # that measured it


@dataclass(frozen=True)
class Isa:
    lanes: int
    default: Plan  # for a field of 233 bits that nobody has measured
    # Where this ISA is unmeasured, another's costs times a factor stand in.
    like: tuple[str, float] | None = None


ISAS = {
    "clmul/portable": Isa(1, Plan(7, 32, 110000, 250000)),
    "clmul/pclmul": Isa(1, Plan(5, 64, 10000, 18000)),
    "clmul/vpclmul": Isa(2, Plan(5, 64, 6000, 12000)),
    "clmul/vpclmul512": Isa(4, Plan(6, 64, 4500, 0), ("clmul/vpclmul", 0.75)),
    "clmul/pmull": Isa(1, Plan(5, 64, 10000, 18000), ("clmul/pclmul", 1.0)),
    "bitslice/portable": Isa(64, Plan(8, 64, 70000, 0)),
    "bitslice/sse2": Isa(128, Plan(8, 128, 36000, 0)),
    "bitslice/avx2": Isa(256, Plan(8, 256, 18000, 0)),
    "bitslice/avx512": Isa(512, Plan(8, 512, 11000, 0), ("bitslice/avx2", 0.6)),
    "bitslice/neon": Isa(128, Plan(8, 128, 36000, 0), ("bitslice/sse2", 1.0)),
}

Findings = dict[tuple[str, str], Plan]


def _plan(place: str, isa: str, cpu: str, words: list[str]) -> Plan:
    if not all(re.fullmatch("[0-9]{1,10}", word) for word in words):
        raise InputError(
            f"{place}: window, batch size and costs are whole numbers, of 1 to 10 digits"
        )
    window, size, batch, single = map(int, words)
    plan, lanes = Plan(window, size, batch, single, cpu), ISAS[isa].lanes
    if not 2 <= plan.window <= MAX_WINDOW:
        raise InputError(f"{place}: the window must be from 2 to {MAX_WINDOW}")
    if not 0 < plan.size <= MAX_BATCH or plan.size % lanes:
        raise InputError(
            f"{place}: the batch size must be a multiple of {lanes}, up to {MAX_BATCH}"
        )
    has_single = ISAS[isa].default.single > 0
    if not 0 < plan.batch < 2**31 or not plan.single < 2**31:
        raise InputError(f"{place}: a cost is out of range")
    if (plan.single > 0) != has_single:
        state = "above 0" if has_single else "0"
        raise InputError(f"{place}: the single cost of {isa} must be {state}")
    return plan


def read_plans(path: Path) -> Findings:
    """The plans in the file, by ISA and polynomial."""
    lines = data_lines(path)
    place, version = lines[0] if lines else (str(path), [])
    if len(version) != 2 or version[0] != "version":
        raise InputError(f"{place}: expected 'version {VERSION}'")
    if version[1] != VERSION:
        raise InputError(
            f"{place}: version {version[1]} is unknown; this generator reads version {VERSION}. "
            f"Leave only the line 'version {VERSION}' in the file, and run 'make tune'"
        )
    findings: Findings = {}
    isa, cpu = None, ""
    for place, words in lines[1:]:
        if words[0] == "measured" and len(words) >= 2:
            if (isa := words[1]) not in ISAS:
                raise InputError(f"{place}: {isa} is none of {', '.join(ISAS)}")
            cpu = " ".join(words[2:])
        elif isa is not None and len(words) == 5:
            try:
                key = isa, str(Field.parse_exponents(words[0]))
            except InputError as error:
                raise InputError(f"{place}: {error}") from None
            if key in findings:
                raise InputError(f"{place}: {words[0]} stands twice under {isa}")
            findings[key] = _plan(place, isa, cpu, words[1:])
        else:
            raise InputError(
                f"{place}: expected 'measured ISA CPU', then lines of "
                "'FIELD WINDOW BATCH COST SINGLE-COST'"
            )
    return findings


def format_plans(findings: Findings) -> str:
    """An ISA has a section for each CPU that measured some of its fields."""
    sections: dict[str, list[str]] = {}
    for isa, field in sorted(
        findings,
        key=lambda key: (list(ISAS).index(key[0]), Field.parse_exponents(key[1]).exponents),
    ):
        p = findings[isa, field]
        sections.setdefault(f"measured {isa} {p.cpu}".rstrip(), []).append(
            f"{field} {p.window} {p.size} {p.batch} {p.single}\n"
        )
    body = "".join(f"\n{head}\n{''.join(lines)}" for head, lines in sections.items())
    return f"{HEADER}version {VERSION}\n{body}"


def plan_for(findings: Findings, isa: str, field: Field) -> Plan:
    if found := findings.get((isa, str(field))):
        return found
    default, like = ISAS[isa].default, ISAS[isa].like
    model, factor = default, (field.m / 233) ** 2.5
    if like is not None:
        model, factor = plan_for(findings, like[0], field), like[1]
    return replace(
        default,
        batch=int(model.batch * factor) + 1,
        single=int(model.single * factor) + 1 if default.single else 0,
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("curves", type=Path, help="the curve list")
    parser.add_argument("plans", type=Path, help="the tuner's findings")
    parser.add_argument("isas", nargs="+", help="the ISAs that are built")


def run(args: argparse.Namespace) -> str:
    fields, findings = fields_of(read_curves(args.curves)), read_plans(args.plans)
    lines = ["/* Generated by util/gen_gf2_split.py plans.  Do not edit. */"]
    lines += [f"#define EC2_ISA_{name.upper()}" for name in args.isas]
    for isa in ISAS:
        if isa.partition("/")[2] not in args.isas:
            continue
        lines.append(f"static const EC2_PLAN {isa.replace('/', '_')}[] = {{")
        for field in fields:
            p = plan_for(findings, isa, field)
            lines.append(f"    {{ {p.window}, {p.size}, {p.batch}, {p.single} }},")
        lines.append("};")
    return "\n".join(lines) + "\n"
