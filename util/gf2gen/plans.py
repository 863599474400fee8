# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Write the list of ISAs, with each one's windows, batch sizes and costs."""

from __future__ import annotations

import argparse
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from .curves import fields_of, read_curves, versioned_lines
from .field import SIZES, Field, InputError
from .isas import ISAS, Isa

VERSION = "1"
MAX_WINDOW, MAX_BATCH = SIZES["MAX_WINDOW"], SIZES["MAX_BATCH"]
HEADER = """\
# How batches of k * G run.  'gen_gf2_split.py tune-plans' writes this file.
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


Findings = dict[tuple[str, str], Plan]


def _plan(place: str, isa: str, cpu: str, words: list[str]) -> Plan:
    if not all(re.fullmatch("[0-9]{1,10}", word) for word in words):
        raise InputError(
            f"{place}: window, batch size and costs are whole numbers, of 1 to 10 digits"
        )
    window, size, batch, single = map(int, words)
    # The library rounds up to whole blocks. Version 1 knew carry-less blocks of half the lanes.
    lanes = ISAS[isa].lanes // (2 if ISAS[isa].backend == "clmul" else 1)
    plan = Plan(window, size, batch, single, cpu)
    if not 2 <= plan.window <= MAX_WINDOW:
        raise InputError(f"{place}: the window must be from 2 to {MAX_WINDOW}")
    if not 0 < plan.size <= MAX_BATCH or plan.size % lanes:
        raise InputError(
            f"{place}: the batch size must be a multiple of {lanes}, up to {MAX_BATCH}"
        )
    has_single = ISAS[isa].has_single
    if not 0 < plan.batch < 2**31 or not plan.single < 2**31:
        raise InputError(f"{place}: a cost is out of range")
    # Files from before an ISA had single operations give them no cost.
    if (plan.single > 0) != has_single and not (has_single and ISAS[isa].bits == 512):
        state = "above 0" if has_single else "0"
        raise InputError(f"{place}: the single cost of {isa} must be {state}")
    return plan


def read_plans(path: Path) -> Findings:
    """The plans in the file, by ISA and polynomial."""
    remedy = f"Leave only the line 'version {VERSION}' in the file, and tune again"
    findings: Findings = {}
    isa, cpu = None, ""
    for place, words in versioned_lines(path, VERSION, remedy):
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
    found = findings.get((isa, str(field)))
    if found and (found.single or not ISAS[isa].has_single):
        return found
    window, size, batch, single = ISAS[isa].estimate
    default, like = Plan(window, size, batch, single), ISAS[isa].like
    model, factor = default, (field.m / 233) ** 2.5
    if like is not None:
        model, factor = plan_for(findings, like[0], field), like[1]
    single = int(model.single * factor) + 1 if default.single else 0
    return replace(found or replace(default, batch=int(model.batch * factor) + 1), single=single)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("curves", type=Path, help="the curve list")
    parser.add_argument("plans", type=Path, help="the tuner's findings")
    parser.add_argument("isas", nargs="+", help="the ISAs that are built, as NAME or BACKEND/NAME")


def _entry(isa: Isa, built: Iterable[Isa]) -> tuple[str, str]:
    """The declarations of an ISA's exports, and its EC2_ISA."""
    name = f"{isa.backend}_{isa.name}"
    needs = " | ".join(f"EC2_CPU_{feature.upper()}" for feature in isa.needs) or "0"
    declarations, single = f"EC2_BATCH_OPS_FN ossl_ec2_{name}_batch;", "NULL, NULL"
    tower = "NULL"
    if isa.backend == "clmul":
        declarations += f"\nextern const EC2_BATCH_TOWER_OPS ossl_ec2_{name}_batch_tower;"
        tower = f"&ossl_ec2_{name}_batch_tower"
    if isa.has_single:
        declarations += f"\nEC2_SINGLE_OPS_FN ossl_ec2_{name}_single;"
        # An element of the tower fills 256 bits, so wider ISAs borrow that code.
        fit = [i for i in built if i.has_single and i.bits <= 256 and {*i.needs} <= {*isa.needs}]
        narrow = f"ossl_ec2_clmul_{fit[-1].name}_tower"
        declarations += f"\nextern const EC2_TOWER_OPS {narrow};"
        single = f"ossl_ec2_{name}_single, &{narrow}"
    return declarations, (
        f'    {{ "{isa.name}", EC2_{isa.backend.upper()}, {needs}, {name},\n'
        f"        ossl_ec2_{name}_batch, {tower}, {single} }},"
    )


def run(args: argparse.Namespace) -> str:
    fields, findings = fields_of(read_curves(args.curves)), read_plans(args.plans)
    built = {full: isa for full, isa in ISAS.items() if {full, isa.name} & set(args.isas)}
    lines = ["/* Generated by util/gen_gf2_split.py plans.  Do not edit. */"]
    lines.append('#include "field/isa.h"')
    for full, isa in built.items():
        lines.append(_entry(isa, built.values())[0])
        lines.append(f"static const EC2_TUNING {isa.backend}_{isa.name}[] = {{")
        for field in fields:
            p = plan_for(findings, full, field)
            lines.append(f"    {{ {p.window}, {p.size}, {p.batch}, {p.single} }},")
        lines.append("};")
    lines += [
        "const EC2_ISA ossl_ec2_isas[] = {",
        *(_entry(isa, built.values())[1] for isa in built.values()),
        "};",
    ]
    lines.append(f"const size_t ossl_ec2_isa_count = {len(built)};")
    return "\n".join(lines) + "\n"
