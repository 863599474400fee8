# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""The project's goals for speed and memory, beside whatever a run has measured of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from gf2gen.timing import Timings

from . import bare, batch, evp, load, points
from .model import NIST, Setup, Table, figure

WITHOUT_VPCLMUL = 2 / 3  # of a floor, unless a goal has its own figure


@dataclass(frozen=True)
class Goal:
    text: str
    bound: float
    curves: Sequence[str]
    measure: Callable[[str], float]  # raises KeyError if the run left that out
    is_ceiling: bool = False


def _call_goals(setup: Setup, timings: Timings) -> Iterator[Goal]:
    def gain(operation: str, path: str, curve: str) -> float:
        legacy = timings.ns(evp.call(operation, curve, "legacy"))
        return legacy / timings.ns(evp.call(operation, curve, path))

    def on_p256(path: str, curve: str) -> float:
        return timings.ns(evp.call("sign", "P-256")) / timings.ns(evp.call("sign", curve, path))

    def in_x25519(curve: str) -> float:
        return timings.ns(evp.call("ecdh", curve)) / timings.ns(evp.X25519)

    floors = [
        ("sign", "pool", 60, NIST),
        ("sign", "single", 20, NIST),
        ("verify", "single", 20, NIST),
        ("verify", "single", 30, ["B-233"]),
        ("verify", "single", 40, ["K-233"]),
        ("ecdh", "single", 15, NIST),
        ("ecdh-validated", "single", 25, ["K-283"]),
    ]
    for operation, path, floor, curves in floors:
        for name, bound in ((path, floor), (f"{path}, PCLMULQDQ", floor * WITHOUT_VPCLMUL)):
            bound = bound if setup.has_vpclmul else floor * WITHOUT_VPCLMUL
            yield Goal(f"{operation}, {name}: gain", bound, curves, partial(gain, operation, name))
    for path, floor in (("pool", 4 if setup.has_vpclmul else 3), ("pool, PCLMULQDQ", 3)):
        yield Goal(f"sign, {path}: speed / P-256", floor, ["B-233"], partial(on_p256, path))
    sliced = partial(gain, "sign", "bitslice pool")
    yield Goal("sign, bitslice pool: gain", 30, ["B-233", "K-283"], sliced)
    yield Goal("sign, bitslice pool: the paper's gain", 7.5, ["B-283"], sliced)
    yield Goal("sign, bitslice pool: the paper's gain", 5.1, ["B-571"], sliced)
    yield Goal("keygen, pool: gain", 25, ["B-233"], partial(gain, "keygen", "pool"))
    # The fastest other software on each curve, and for curve2251 about half of it.
    ceilings = {"K-163": 0.32, "B-233": 0.47, "K-233": 0.25, "B-283": 0.95, "B-409": 2.3}
    for curve, ceiling in {**ceilings, "B-571": 4.3, "curve2251": 0.6, "gls254": 0.24}.items():
        yield Goal("ecdh: time / X25519", ceiling, [curve], in_x25519, True)


def _other_goals(setup: Setup, timings: Timings) -> Iterator[Goal]:
    def ratio(jobs: Sequence[str]) -> float:
        return timings.ns(jobs[0]) / timings.ns(jobs[1])

    def least(gains: Callable[[Setup, Timings], dict[tuple[str, str], float]], curve: str) -> float:
        return min(gain for (_, name), gain in gains(setup, timings).items() if name == curve)

    def product(curve: str) -> float:
        return min(ratio(points.product(operation, curve)) for operation in points.PRODUCTS)

    def field(curve: str) -> float:
        return timings.cycles(bare.field_mul(curve, "bitslice/avx2"))

    def comb(curve: str) -> float:
        return timings.cycles(bare.multiple("comb", curve, "bitslice/avx2"))

    def scratch(curve: str) -> float:
        sizes = [timings.facts[load.held(curve, b)]["scratch_bytes"] for b in load.BACKENDS]
        if 0 in sizes:
            raise KeyError(curve)  # a pool did not start, so its size is unknown
        return float(max(sizes)) / 2**20

    def batched(column: str, path: str, curve: str) -> float:
        return ratio(batch.pair(column, curve, path))

    floors = {"sign": 50, "verify, distinct keys": 45, "verify, one key": 90, "ECDH": 25}
    for column, floor in floors.items():
        for path in ("default", "PCLMULQDQ"):
            bound = floor * (1 if setup.has_vpclmul and path == "default" else WITHOUT_VPCLMUL)
            measure = partial(batched, column, path)
            yield Goal(f"batch {column}, {path}: gain", bound, ["B-233"], measure)
    yield Goal("caller-built `EC_POINT_mul`: gain", 5, points.CALLER_BUILT, product)
    yield Goal("any point call: gain", 1, setup.curves, partial(least, points.minor_gains))
    yield Goal("any first call: gain", 1, setup.curves, partial(least, points.first_gains))
    yield Goal("bitsliced AVX2 multiplication: cycles", 60, ["B-233", "K-233"], field, True)
    yield Goal("bitsliced AVX2 k·G: cycles", 27000, ["curve2251"], comb, True)
    yield Goal("sign: two threads / one", 1.8, NIST, lambda c: ratio(load.threaded("sign", c)))
    yield Goal("verify with a worker: gain", 1.25, NIST[-2:], lambda c: ratio(load.helped(c)))
    yield Goal("refill scratch: MiB", 4, NIST[:6], scratch, True)


def table(setup: Setup, timings: Timings) -> Table:
    rows = []
    for goal in (*_call_goals(setup, timings), *_other_goals(setup, timings)):
        found = {}
        for curve in goal.curves:
            with suppress(KeyError):
                found[curve] = goal.measure(curve)
        if found:
            sign = -1 if goal.is_ceiling else 1
            worst = min((sign * value, curve) for curve, value in found.items())[1]
            misses = sum(sign * value < sign * goal.bound for value in found.values())
            bound = f"{'≤' if goal.is_ceiling else '≥'} {round(goal.bound, 2):,g}"
            met = f"{len(found) - misses} of {len(found)}" + " **MISSED**" * (misses > 0)
            text = f"{found[worst]:.3f}" if found[worst] < 1 else figure(found[worst])
            rows.append([goal.text, bound, text, worst, met])
    note = "The worst of the curves that each goal covers and this run measured."
    return Table("Goals", note, ["measure", "goal", "worst", "on", "met"], rows)
