# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Reads and writes the tuning data in crypto/ec/bitslice/splits."""

from __future__ import annotations

import dataclasses
import re
from pathlib import Path
from typing import NamedTuple

from ..curves import versioned_lines
from ..field import Field, InputError
from .strategy import Strategy, default

VERSION = "1"


class Entry(NamedTuple):
    strategy: Strategy
    cycles: float | None = None  # per lane, for a product with its reduction


@dataclasses.dataclass
class Splits:
    cpu: str | None  # of the first section; None if that was not measured
    rankings: dict[Field, list[Entry]]  # the first entry is the one to build
    cpus: dict[Field, str | None] = dataclasses.field(default_factory=dict)  # of each ranking

    def record(self, field: Field, ranking: list[Entry], cpu: str | None) -> None:
        self.rankings[field] = ranking
        self.cpus[field] = cpu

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


def _cpu(place: str, words: list[str]) -> str | None:
    if words != ["unmeasured"] and (len(words) < 2 or words[0] != "measured"):
        raise InputError(f"{place}: expected 'measured CPU' or 'unmeasured'")
    return " ".join(words[1:]) or None


def read_splits(path: Path) -> Splits:
    lines = versioned_lines(path, VERSION, "Delete the file and tune again")
    cpu = _cpu(*lines[0]) if lines else _cpu(str(path), [])
    splits = Splits(cpu, {})
    for place, words in lines[1:]:
        if words[0] in ("measured", "unmeasured"):
            cpu = _cpu(place, words)
            continue
        try:
            field = Field.parse(words[0])
            if field in splits.rankings:
                raise InputError(f"{field} is given twice")
            splits.record(field, _ranking(words[1:], field.m), cpu)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
    return splits


def format_splits(splits: Splits) -> str:
    """A section for each CPU that measured some of the fields, the longest first."""
    sections: dict[str | None, list[str]] = {}
    for field in sorted(splits.rankings, key=lambda f: f.exponents):
        entries = (
            str(strategy) if cycles is None else f"{strategy} {cycles:.1f}"
            for strategy, cycles in splits.rankings[field]
        )
        sections.setdefault(splits.cpus.get(field, splits.cpu), []).append(
            f"{field} {'  '.join(entries)}"
        )
    lines = [f"version {VERSION}"]
    for cpu, rows in sorted(sections.items(), key=lambda s: -len(s[1])) or [(splits.cpu, [])]:
        lines += [f"measured {cpu}" if cpu else "unmeasured", *rows]
    lines[2:2] = [
        "# A field, then strategies, the one to build first, each with its cycles per",
        "# lane if it was timed. 'gen_gf2_split.py tune' writes this file.",
    ]
    return "\n".join(lines) + "\n"
