# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Runs test/ec2/bench/ec2_bench, for the tuner and for the benchmark."""

from __future__ import annotations

import json
import platform
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .field import InputError

PROGRAM = "test/ec2/bench/ec2_bench"  # in a build tree

Facts = dict[str, Any]


def cpu_name() -> str:
    try:
        info = Path("/proc/cpuinfo").read_text(encoding="utf-8", errors="replace")
    except OSError:
        info = ""
    facts = dict(re.findall(r"^(\w[\w ]*?)\s*: *([^#\n]+)", info, re.MULTILINE))
    name = facts.get("model name") or platform.machine() or "an unknown CPU"
    keys = ("cpu family", "model", "CPU part")
    text = ", ".join([name, *(f"{key} {facts[key]}" for key in keys if key in facts)])
    return " ".join(text.split())


def job(operation: str, **settings: object) -> str:
    """A job as the program reads it, and as findings are filed."""
    return ",".join([operation, *(f"{key}={value}" for key, value in settings.items())])


def ask(program: Path, *words: str) -> list[Facts]:
    try:
        done = subprocess.run(
            [program.absolute(), *words], capture_output=True, errors="replace", check=False
        )
    except OSError as error:
        raise InputError(f"cannot run {program}: {error.strerror}") from None
    if done.returncode != 0:
        raise InputError(done.stderr.strip() or f"{program} ended with status {done.returncode}")
    try:
        return [dict(json.loads(line)) for line in done.stdout.splitlines()]
    except (TypeError, ValueError):
        raise InputError(f"{program} did not answer as ec2_bench does") from None


def runnable_isas(program: Path) -> list[str]:
    return [line["isa"] for line in ask(program, "info") if "isa" in line]


@dataclass
class Timings:
    """The best that each job has done, over any number of runs of the program."""

    facts: dict[str, Facts] = field(default_factory=dict)

    def measure(self, program: Path, mode: str, rounds: int, jobs: Sequence[str]) -> None:
        for name, new in zip(jobs, ask(program, mode, str(rounds), *jobs)):
            old = self.facts.get(name, new)
            times = {key: min(old[key], new[key]) for key in new if key.endswith("ns")}
            self.facts[name] = {**min(new, old, key=lambda f: f.get("ns", 0)), **times}

    def ns(self, name: str) -> float:
        return float(self.facts[name]["ns"])

    def cycle(self) -> float:
        """Nanoseconds. A disturbed calibration would flatter, so the least counts."""
        return min(float(f["cycle_ns"]) for f in self.facts.values() if "cycle_ns" in f)

    def cycles(self, name: str) -> float:
        return self.ns(name) / self.cycle()
