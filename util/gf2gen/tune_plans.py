# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Times windows and batch sizes with the built library, and records the best."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from .curves import Curve, read_curves, write_text
from .field import LIBRARY, Field, InputError
from .isas import ISAS
from .plans import MAX_BATCH, MAX_WINDOW, Findings, Plan, format_plans, read_plans
from .timing import PROGRAM, Timings, cpu_name, job, runnable_isas

WINDOWS = range(6, MAX_WINDOW + 1)
FINALISTS = 2  # windows that go on to be tried with every size
FINALIST_MARGIN = 1.10
SWEEPS = 4  # over all the fields, since a disturbance can last for seconds
WORTHWHILE = 1.03  # what more memory has to gain
MAX_REFILL_NS = 5e6  # one call waits for it, and a batch lives for 20 ms
# Fields of up to this degree get less time, and a limit on their scratch.
SMALL_DEGREE, SMALL_REFILL_NS, MAX_SCRATCH = 283, 0.9e6, 4 << 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--isa",
        action="append",
        choices=list(dict.fromkeys(isa.partition("/")[2] for isa in ISAS)),
        help="may be repeated; default: all that are built and that this CPU runs",
    )
    parser.add_argument(
        "--field", action="append", help="such as 233,74,0; may be repeated; default: all"
    )
    parser.add_argument(
        "--curves", type=Path, default=LIBRARY / "curves.txt", help="the program's curve list"
    )
    parser.add_argument("--program", type=Path, required=True, help=f"a build tree's {PROGRAM}")
    parser.add_argument(
        "--output",
        type=Path,
        default=LIBRARY / "plans.txt",
        help="the file to update; default: the one that is built",
    )


def _progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def _refill(curve: Curve, isa: str, window: int, size: int) -> str:
    return job("refill", curve=curve.name, isa=isa, window=window, size=size, microseconds=100)


def _single(curve: Curve, isa: str) -> str:
    return job("single-comb", curve=curve.name, isa=isa, microseconds=100)


def _sizes(isa: str) -> list[int]:
    lanes = ISAS[isa].lanes
    sizes = [lanes, 2 * lanes] if isa.startswith("bitslice/") else [16, 32, 64, 128, 256, 512]
    return [size for size in sizes if size <= MAX_BATCH]


def _first_size(isa: str) -> int:
    """Enough to fill the look-ups, unless the ISA is so slow that it gets small batches."""
    return max(ISAS[isa].lanes, 128 if ISAS[isa].arch else 32)


def _finalists(timings: Timings, curve: Curve, isa: str) -> list[str]:
    """The best windows at a first size, with each size that may be quick enough."""
    ns = {w: timings.ns(_refill(curve, isa, w, _first_size(isa))) for w in WINDOWS}
    best = min(ns.values())
    return [
        _refill(curve, isa, window, size)
        for window in sorted(ns, key=ns.__getitem__)[:FINALISTS]
        if ns[window] <= best * FINALIST_MARGIN
        for size in _sizes(isa)
        if size == _sizes(isa)[0] or size * best <= 1.5 * MAX_REFILL_NS
    ]


def choose(timings: Timings, names: Sequence[str], m: int) -> str:
    """The refill that needs least memory, of those that are about the fastest allowed."""

    def fact(name: str, key: str) -> int:
        return int(timings.facts[name][key])

    longest = MAX_REFILL_NS if m > SMALL_DEGREE else SMALL_REFILL_NS
    smallest = min(fact(name, "size") for name in names)
    quick = [
        name
        for name in names
        if fact(name, "size") == smallest or fact(name, "size") * timings.ns(name) <= longest
    ]
    lean = [n for n in quick if m > SMALL_DEGREE or fact(n, "scratch_bytes") < MAX_SCRATCH]
    allowed = lean or [min(quick, key=lambda name: fact(name, "scratch_bytes"))]
    best = min(map(timings.ns, allowed))
    return min(
        (name for name in allowed if timings.ns(name) <= best * WORTHWHILE),
        key=lambda name: (fact(name, "size"), fact(name, "window")),
    )


def _curves(path: Path, texts: Sequence[str]) -> list[Curve]:
    """For each field, the curve with the longest order, whose refill is the largest."""
    curves = sorted(read_curves(path), key=lambda c: c.n.bit_length())
    by_field = {curve.field: curve for curve in curves}
    fields = list(dict.fromkeys(map(Field.parse, texts)))
    for field in fields:
        if field not in by_field:
            raise InputError(f"no built-in curve has the field {field}, so it has no batches")
    return [by_field[field] for field in fields or sorted(by_field, key=lambda f: f.exponents)]


def _isas(program: Path, wanted: Sequence[str]) -> list[str]:
    names = {isa: isa.partition("/")[2] for isa in runnable_isas(program)}
    if missing := set(wanted) - set(names.values()):
        raise InputError(f"this CPU and build cannot run {', '.join(sorted(missing))}")
    return [isa for isa, name in names.items() if not wanted or name in wanted]


def _measure(program: Path, curves: Sequence[Curve], isas: Sequence[str]) -> Findings:
    """A field's ISAs take turns in one process, since the library compares their costs."""
    timings, singles = Timings(), [isa for isa in isas if ISAS[isa].has_single]
    for curve in curves:
        _progress(f"{curve.field}: checking and timing windows")
        jobs = [_refill(curve, isa, w, _first_size(isa)) for isa in isas for w in WINDOWS]
        timings.measure(program, "rate", 3, jobs)
    finalists = {(c, isa): _finalists(timings, c, isa) for c in curves for isa in isas}
    for sweep in range(1, SWEEPS + 1):
        _progress(f"checking and timing batch sizes, sweep {sweep} of {SWEEPS}")
        for curve in curves:
            jobs = [name for isa in isas for name in finalists[curve, isa]]
            timings.measure(program, "rate", 3, [*jobs, *(_single(curve, i) for i in singles)])

    findings = {}
    for (curve, isa), names in finalists.items():
        best = choose(timings, names, curve.field.m)
        window, size = (timings.facts[best][key] for key in ("window", "size"))
        single = round(timings.cycles(_single(curve, isa))) if isa in singles else 0
        plan = Plan(window, size, round(timings.cycles(best)), single, cpu_name())
        findings[isa, str(curve.field)] = plan
        _progress(f"{isa} {curve.field}: window {window}, batch {size}, {plan.batch} cycles")
    return findings


def run(args: argparse.Namespace) -> str:
    path = args.output.resolve()
    curves, isas = _curves(args.curves, args.field or ()), _isas(args.program, args.isa or ())
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"{path.parent} is not a folder that can be written")
    findings = read_plans(path) if path.exists() else {}
    findings.update(_measure(args.program, curves, isas))
    write_text(path, format_plans(findings))
    return f"Wrote {path}\n"
