# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Where the new method could lose to legacy: small calls, odd curves and first calls."""

from __future__ import annotations

from collections.abc import Iterator

from gf2gen.timing import Timings, job

from .model import Heat, Section, Setup, Table, beside, micros, times

CALLER_BUILT = ("dstu257", "dstu431", "own277")
PRODUCTS = ("mul-g", "mul-p")
MINOR = ("group", "add", "compress", "decompress", "on-curve", *PRODUCTS)
FIRST = ("keygen", "sign", "verify", "ecdh", "decompress", "mul-p")

Pair = tuple[str, str]  # a job on the legacy method, and on the new one


def _pair(operation: str, **settings: object) -> Pair:
    return job(operation, **settings, backend="legacy"), job(operation, **settings)


def _product(operation: str, curve: str) -> Pair:
    return _pair(operation, curve=curve, keys=32)


def _minor(operation: str, curve: str) -> Pair:
    return _pair(operation, curve=curve, keys=16, microseconds=400)


def _first(operation: str, curve: str) -> Pair:
    return _pair(operation, curve=curve, keys=1, calls=1)


def _caller_built(setup: Setup) -> list[str]:
    return [curve for curve in setup.curves if curve in CALLER_BUILT]


def _product_heats(setup: Setup) -> Iterator[Heat]:
    for curve in _caller_built(setup):
        yield Heat(curve, [name for op in PRODUCTS for name in _product(op, curve)])


def _product_tables(setup: Setup, timings: Timings) -> Iterator[Table]:
    def cells(legacy: str, new: str) -> list[str]:
        return [micros(timings.ns(legacy)), beside(timings.ns(new), timings.ns(legacy))]

    yield Table(
        "`EC_POINT_mul` on caller-built curves",
        "Microseconds for a call, and the gain on legacy. The parameters of the DSTU 4145 curves "
        "are built in; those of own277, and its field, are not.",
        ["curve", "k·G, legacy", "k·G", "k·P, legacy", "k·P"],
        [
            [curve, *(cell for op in PRODUCTS for cell in cells(*_product(op, curve)))]
            for curve in _caller_built(setup)
        ],
    )


def _minor_heats(setup: Setup) -> Iterator[Heat]:
    for curve in setup.curves:
        yield Heat(curve, [name for op in MINOR for name in _minor(op, curve)], rounds=2)


def _minor_gains(setup: Setup, timings: Timings) -> dict[tuple[str, str], float]:
    pairs = {(op, curve): _minor(op, curve) for curve in setup.curves for op in MINOR}
    return {key: timings.ns(legacy) / timings.ns(new) for key, (legacy, new) in pairs.items()}


def _first_operations(setup: Setup, curve: str) -> tuple[str, ...]:
    return FIRST if setup.builtin.get(curve) else FIRST[-2:]


def _first_heats(setup: Setup) -> Iterator[Heat]:
    for curve in setup.curves:
        jobs = [name for op in _first_operations(setup, curve) for name in _first(op, curve)]
        yield Heat(curve, jobs, "latency", rounds=1)


def _first_gains(setup: Setup, timings: Timings) -> dict[tuple[str, str], float]:
    gains = {}
    for curve in setup.curves:
        for operation in _first_operations(setup, curve):
            legacy, new = (timings.facts[name]["first_ns"] for name in _first(operation, curve))
            gains[operation, curve] = legacy / new
    return gains


def _gain_tables(title: str, note: str, gains: dict[tuple[str, str], float]) -> Iterator[Table]:
    """A summary that is short enough to quote, and then every curve."""
    operations, curves = (list(dict.fromkeys(column)) for column in zip(*gains))
    summary = []
    for operation in operations:
        ranked = sorted((gain, curve) for (op, curve), gain in gains.items() if op == operation)
        (least, where), (median, _), (most, _) = ranked[0], ranked[len(ranked) // 2], ranked[-1]
        summary.append([operation, times(least), where, times(median), times(most)])
    yield Table(title, note, ["operation", "least", "on", "median", "most"], summary)
    rows = [
        [curve, *(times(gains[op, curve]) if (op, curve) in gains else "" for op in operations)]
        for curve in curves
    ]
    yield Table(f"{title}, by curve", note, ["curve", *operations], rows)


def _minor_tables(setup: Setup, timings: Timings) -> Iterator[Table]:
    note = "The gain on legacy. `group` creates and frees a group."
    return _gain_tables("`EC_GROUP` and `EC_POINT` calls", note, _minor_gains(setup, timings))


def _first_tables(setup: Setup, timings: Timings) -> Iterator[Table]:
    note = "The gain on legacy, page faults included."
    return _gain_tables("A process's first call", note, _first_gains(setup, timings))


CUSTOM_SECTION = Section(_product_heats, _product_tables)
MINOR_SECTION = Section(_minor_heats, _minor_tables)
FIRST_SECTION = Section(_first_heats, _first_tables)
