# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""The explicit batch API, for each item, beside the legacy method's single calls."""

from __future__ import annotations

from collections.abc import Iterator

from gf2gen.timing import Timings, job

from . import evp
from .model import Heat, Section, Setup, Table, beside

ITEMS = 512
# Each column's operation, and its number of keys.
COLUMNS = {
    "keygen": ("keygen", 1),
    "sign": ("sign", ITEMS),
    "verify, distinct keys": ("verify", ITEMS),
    "verify, one key": ("verify", 1),
    "ECDH": ("ecdh", ITEMS),
}
PATHS: dict[str, dict[str, str]] = {
    "default": {},
    "PCLMULQDQ": {"without": "vpclmul"},
    "bitslice": {"backend": "bitslice"},
}


def _pair(column: str, curve: str, path: str) -> tuple[str, str]:
    """The legacy method's job, and the batch's."""
    operation, keys = COLUMNS[column]
    return (
        evp.call(operation, curve, "legacy"),
        job(f"batch-{operation}", curve=curve, calls=ITEMS, keys=keys, **PATHS[path]),
    )


def _rows(setup: Setup) -> list[tuple[str, str]]:
    paths = [path for path in PATHS if setup.has_vpclmul or "without" not in PATHS[path]]
    return [(curve, path) for curve in setup.sample("B-233", "K-283") for path in paths]


def _heats(setup: Setup) -> Iterator[Heat]:
    for curve, path in _rows(setup):
        yield Heat(curve, [name for column in COLUMNS for name in _pair(column, curve, path)])


def _tables(setup: Setup, timings: Timings) -> Iterator[Table]:
    def cell(legacy: str, batch: str) -> str:
        return beside(timings.ns(batch), timings.ns(legacy))

    yield Table(
        "The batch API",
        f"Microseconds for each of {ITEMS} items on one thread, and the gain on a legacy call. "
        "The batch validates each ECDH peer, and the legacy call does not.",
        ["curve", "path", *COLUMNS],
        [[*row, *(cell(*_pair(column, *row)) for column in COLUMNS)] for row in _rows(setup)],
    )


SECTION = Section(_heats, _tables)
