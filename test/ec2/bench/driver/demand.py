# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""What a pool costs where it does not pay: in bursts, and in threads that fall idle."""

from __future__ import annotations

from collections.abc import Iterator

from gf2gen.timing import Timings, job

from .model import Heat, Section, Setup, Table, kib

LONGEST_BURST = 8000  # calls, which is past the table and the largest batch
THREADS = 1000


def _bursts(setup: Setup) -> dict[tuple[str, str], str]:
    return {
        (curve, operation): job(operation, curve=curve, keys=1, pool="on", calls=LONGEST_BURST)
        for curve in setup.sample("K-163", "B-233", "K-283")
        for operation in ("sign", "keygen")
    }


def _crowds(setup: Setup) -> dict[tuple[str, str], str]:
    return {
        (curve, pool): job("sign", curve=curve, keys=1, pool=pool, threads=THREADS, calls=2)
        for curve in setup.sample("B-233", "K-283")
        for pool in ("off", "always")
    }


def _heats(setup: Setup) -> Iterator[Heat]:
    for (curve, _), name in _bursts(setup).items():
        yield Heat(curve, [name], "bursts", rounds=9, once=True)
    for (curve, _), name in _crowds(setup).items():
        yield Heat(curve, [name], "crowd", rounds=1, once=True)


def _tables(setup: Setup, timings: Timings) -> Iterator[Table]:
    rows = []
    for key, name in _bursts(setup).items():
        facts = timings.facts[name]
        worst = [
            f"{facts[f'{kind}worst_ratio']:.2f}× at {facts[f'{kind}worst_calls']:,.0f}"
            for kind in ("first_", "")
        ]
        rows.append([*key, *worst])
    yield Table(
        "Bursts",
        "The time of a burst over that with the pool off, at the number of calls where that is "
        "worst.",
        ["curve", "operation", "first in a process", "later"],
        rows,
    )
    yield Table(
        "Memory of many threads",
        f"KiB that a process has resident for each of {THREADS:,} threads, stack included, once "
        "they have signed and sleep; and KiB of scratch that they share.",
        ["curve", "pool", "for each thread", "scratch"],
        [
            [*key, kib(facts["resident_bytes"] / THREADS), kib(facts["scratch_bytes"])]
            for key, name in _crowds(setup).items()
            for facts in [timings.facts[name]]
        ],
    )


SECTION = Section(_heats, _tables)
