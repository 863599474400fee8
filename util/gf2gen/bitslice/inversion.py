# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Addition chains for Itoh-Tsujii inversion.

Write [e] for a^(2^e - 1). Then [e + d] = [e]^(2^d) * [d], and 1 / a = [m - 1]^2.
"""

from __future__ import annotations

from typing import NamedTuple


class Step(NamedTuple):
    """power = power^(2^squarings) * factor, where power begins as the input."""

    squarings: int
    factor: str  # POWER, INPUT or KEPT
    keep: bool  # the result becomes KEPT


def chain(m: int) -> list[Step]:
    """The shortest chain to [m - 1] that keeps one earlier power at a time."""
    paths: dict[tuple[int, int], list[Step]] = {(1, 0): []}
    seen = set(paths)
    while True:
        longer = {}
        for (power, kept), steps in paths.items():
            if power == m - 1:
                return steps
            for factor, gain in (("POWER", power), ("INPUT", 1), ("KEPT", kept)):
                for keep in (False, True):
                    state = (power + gain, power + gain if keep else kept)
                    if gain and state[0] < m and state not in seen:
                        seen.add(state)
                        longer[state] = [*steps, Step(gain, factor, keep)]
        paths = longer
