# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""The machine code that gcc emits leaves the same trace for different secrets."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from fork.common import Failure, run, say
from gf2gen.isas import ISAS

from .curve_lists import FAMILIES
from .layers import (
    ARM_ISAS,
    CCACHE,
    PORTABLE,
    TESTS,
    Build,
    attempt,
    native_isas,
    run_on,
)
from .probes import MACHINES, add_probes

RECORDER = TESTS / "layers/trace.c"
# As for libcrypto.so. -g1 changes no code, and gives the reports their line numbers.
FLAGS = "-DNDEBUG -fPIC -DEC2_CT_TRACE -g1"
# On x86-64, Valgrind sees the narrow ISAs as they are.
TRACED = {
    "x86_64": [name for name, isa in ISAS.items() if isa.arch == "x86_64" and isa.bits > 128],
    "aarch64": list(ARM_ISAS),
}


class ProbedBuild(Build):
    """Stops each compilation at the assembly code, and adds the probes."""

    def __init__(self, machine: str, level: str, isas: Sequence[str]) -> None:
        super().__init__(FAMILIES, f"{machine}-linux-gnu-gcc", f"{level} {FLAGS}", isas)
        self.machine = MACHINES[machine]

    def _compile(self, source: Path) -> Path:
        if source == RECORDER:
            return super()._compile(source)
        self.extra[source.name] = [*self.extra.get(source.name, ()), "-S"]
        plain = super()._compile(source)
        probed, target = plain.with_suffix(".probed.s"), plain.with_suffix(".probed.o")
        probed.write_text(add_probes(plain.read_text(), self.machine))
        run([*CCACHE, self.cc, "-c", "-o", target, probed])
        return target


def _controls(build: ProbedBuild, emulator: Sequence[str], isas: Sequence[str]) -> None:
    program = build.folder / "trace_controls"
    objects = map(build._compile, (TESTS / "layers/trace_controls.c", RECORDER))
    run([build.cc, "-static", "-o", program, *objects])
    run_on(isas, [*emulator, program])


def check(machine: str, level: str) -> None:
    is_native = os.uname().machine == machine
    if machine == "x86_64" and not is_native:
        say(f"Traces, {machine}: skipped, since this is another kind of machine")
        return
    emulator = [] if is_native else [f"qemu-{machine}"]
    isas = [isa for isa in TRACED[machine] if not is_native or isa in native_isas()]
    say(f"Traces, layers, gcc {level} for {machine}: {' '.join(isas)}")
    build = ProbedBuild(machine, level, TRACED[machine])
    _controls(build, emulator, isas)

    program = build.link("secrets", [TESTS / "layers/secrets.c", RECORDER], ["-static"])
    run_on(isas, [*emulator, program, "trace"])
    if "_var" not in attempt([*emulator, program, "leaky-trace", PORTABLE[0]]).stdout:
        raise Failure(f"{build.title}: the leaky control was not caught, so nothing is shown")
    if lacking := [isa for isa in TRACED[machine] if isa not in isas]:
        say(f"    skipped {' '.join(lacking)}: built, but neither this CPU nor qemu can run them")
