# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Reads and writes the tuning data in crypto/ec/bitslice/splits."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..curves import data_lines
from ..field import Field, InputError
from .strategy import Strategy, default

VERSION = "1"


class Entry(NamedTuple):
    strategy: Strategy
    cycles: float | None = None  # per lane, for a product with its reduction


@dataclass
class Splits:
    cpu: str | None  # None if nothing was measured
    rankings: dict[Field, list[Entry]]  # the first entry is the one to build

    def strategy(self, field: Field) -> Strategy:
        ranking = self.rankings.get(field)
        return ranking[0].strategy if ranking else default(field.m)


def _ranking(words: list[str], m: int) -> list[Entry]:
    ranking: list[Entry] = []
    for word in words:
        if ranking and ranking[-1].cycles is None and re.fullmatch(r"\d+(\.\d+)?", word):
            ranking[-1] = Entry(ranking[-1].strategy, float(word))
        else:
            ranking.append(Entry(Strategy.parse(word, m)))
    if not ranking:
        raise InputError("a strategy must follow the field")
    return ranking


def read_splits(path: Path) -> Splits:
    lines = data_lines(path)
    end = (str(path), list[str]())
    (place, version), (cpu_place, cpu) = [*lines, end, end][:2]
    if len(version) != 2 or version[0] != "version":
        raise InputError(f"{place}: expected 'version {VERSION}'")
    if version[1] != VERSION:
        raise InputError(
            f"{place}: version {version[1]} is unknown; this generator reads "
            f"version {VERSION}. Delete the file and run 'make tune'"
        )
    if cpu != ["unmeasured"] and (len(cpu) < 2 or cpu[0] != "measured"):
        raise InputError(f"{cpu_place}: expected 'measured CPU' or 'unmeasured'")
    splits = Splits(" ".join(cpu[1:]) or None, {})
    for place, words in lines[2:]:
        try:
            field = Field.parse(words[0])
            if field in splits.rankings:
                raise InputError(f"{field} is given twice")
            splits.rankings[field] = _ranking(words[1:], field.m)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
    return splits


def format_splits(splits: Splits) -> str:
    lines = [
        f"version {VERSION}",
        f"measured {splits.cpu}" if splits.cpu else "unmeasured",
        "# A field, then strategies, the one to build first, each with its cycles per",
        "# lane if it was timed. 'make tune' writes this file: see doc/generator.md.",
    ]
    for field in sorted(splits.rankings, key=lambda f: f.exponents):
        entries = (
            str(strategy) if cycles is None else f"{strategy} {cycles:.1f}"
            for strategy, cycles in splits.rankings[field]
        )
        lines.append(f"{field} {'  '.join(entries)}")
    return "\n".join(lines) + "\n"
