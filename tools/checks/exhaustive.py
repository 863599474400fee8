# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Every scalar and point of the toy curves, on each ISA that this machine runs."""

from __future__ import annotations

from fork.common import say

from .curve_lists import SMALL_TOYS, TOYS, CurveList
from .layers import Build, native_isas, reachable_isas, run_on

# Enough for every pair of a scalar and a point on the curves of degree 7, and of 8.
QUICK_PAIRS, PAIRS = 40_000, 150_000


def toy_build(curves: CurveList) -> Build:
    build = Build(curves, "gcc", "-O2", reachable_isas())
    build.emulate(set(build.isas) - set(native_isas()))
    return build


def check(quick: bool, seed: str) -> None:
    build = toy_build(SMALL_TOYS if quick else TOYS)
    say(run_on(build.isas, [build.sweep(), str(QUICK_PAIRS if quick else PAIRS), seed]).rstrip())
