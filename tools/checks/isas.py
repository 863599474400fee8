# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Every ISA runs, and the library picks the one that the CPU allows."""

from __future__ import annotations

import os
from collections.abc import Sequence

from fork.common import ROOT, Failure, make, run, say

from .curve_lists import FAMILIES, MIXED, CurveList
from .layers import (
    ARM_ISAS,
    CCACHE,
    EC,
    JOBS,
    PORTABLE,
    SWEEP,
    TESTS,
    TREE,
    TWO_LANES,
    WIDEST,
    WORK,
    Build,
    native_isas,
    run_on,
)
from .timing import check_stack

FLAGS = "-O3 -Wframe-larger-than=8192"
FOREIGN = {"aarch64": ARM_ISAS, "i686": PORTABLE, "s390x": PORTABLE}
TARGETS = ("library", "native", "simde", *FOREIGN, "masks")

# Each level of x86-64, as the mask that takes away the next, and the ISAs that it loses.
LEVELS = (
    ("~0:~0", ()),
    ("~0:~0x10000", WIDEST),
    ("~0:~0x40000010000", (*WIDEST, TWO_LANES)),
    ("~0:~0x10020", (*WIDEST, TWO_LANES, "bitslice/avx2")),
    ("~0x200000000:~0", (WIDEST[0], TWO_LANES, "clmul/pclmul")),
)
# Emulated CPUs fault on the instructions that they lack.
OLD_CPUS = (
    ("Westmere", ("clmul/pclmul", "bitslice/sse2")),
    ("Opteron_G1", ("bitslice/sse2",)),
)


def _qemu(machine: str) -> str:
    return "qemu-i386" if machine == "i686" else f"qemu-{machine}"


def _sweep(target: str, curves: CurveList, seed: str) -> None:
    emulator = []
    if target == "native":
        build = Build(curves, "gcc", FLAGS, native_isas())
    elif target == "simde":
        build = Build(curves, "gcc", "-O1", (PORTABLE[0], *WIDEST))  # SIMDe compiles slowly
        build.emulate(WIDEST)
    else:
        build = Build(curves, f"{target}-linux-gnu-gcc", f"{FLAGS} -static", FOREIGN[target])
        emulator = [_qemu(target)]
    say(f"{target}: {' '.join(build.isas)}")
    run_on(build.isas, [*emulator, build.sweep(), "2000", seed])
    if target != "simde":
        check_stack(build, emulator)


def _library(seed: str) -> None:
    """Every built-in curve, as it was compiled into libcrypto.a."""
    program = WORK / "sweep"
    WORK.mkdir(exist_ok=True)
    sources = [*SWEEP, TESTS / "layers/common.c"]
    run(["gcc", "-O2", f"-I{EC}", "-o", program, *sources, TREE / "libcrypto.a"])
    say(f"library: {' '.join(native_isas())}")
    run_on(native_isas(), [program, "0", seed])


def _widest(isas: Sequence[str]) -> list[str]:
    """The arguments of ec2_dispatch_test for a CPU that runs these ISAs."""
    names = [isa for isa in (*PORTABLE, *isas) if isa.startswith("clmul/")]
    sliced = [isa for isa in (*PORTABLE, *isas) if isa not in names]
    return [choices[-1].split("/")[1] for choices in (names, names, sliced)]


def _masks() -> None:
    test = TREE / "test/ec2/ec2_dispatch_test"
    for mask, lost in LEVELS:
        expected = _widest([isa for isa in native_isas() if isa not in lost])
        say(f"OPENSSL_ia32cap={mask}: {' '.join(expected)}")
        run([test, *expected], env={"OPENSSL_ia32cap": mask})
    for cpu, isas in OLD_CPUS:
        say(f"qemu-x86_64 -cpu {cpu}: {' '.join(_widest(isas))}")
        run(["qemu-x86_64", "-cpu", cpu, test, *_widest(isas)])


def check(targets: Sequence[str], quick: bool, seed: str) -> None:
    if os.uname().machine != "x86_64":
        raise Failure("this check runs on x86-64, from where it emulates the other targets")
    for target in targets:
        if target == "masks":
            _masks()
        elif target == "library":
            _library(seed)
        else:
            _sweep(target, FAMILIES if quick else MIXED, seed)


# The whole library, less what the tests of the method do not need.
CROSS = {"i686": "linux-x86", "aarch64": "linux-aarch64"}
LEAN = "no-shared no-module no-docs no-legacy no-ml-dsa no-ml-kem no-slh-dsa no-cmp no-cms"
LEAN += " no-quic no-ct no-ts no-ocsp no-srp no-sm4 no-aria no-camellia no-seed no-whirlpool"


def check_library(machine: str) -> None:
    folder = f"build-{machine}"
    options = "enable-ec2-batch", "--strict-warnings", "-O1", "-static", *LEAN.split()
    env = {"EC2_BUILD_DIR": folder, "CC": " ".join([*CCACHE, f"{machine}-linux-gnu-gcc"])}
    tests = {name: f"test/ec2/ec2_{name}_test" for name in ("dispatch", "method", "custom")}
    say(f"{machine}: building the library in {folder}")
    run([ROOT / "Configure", CROSS[machine], *options], cwd=ROOT, env=env)
    run([make(), f"-j{JOBS}", "build_generated", *tests.values()], cwd=ROOT, env=env)
    for name, test in tests.items():
        arguments = _widest(FOREIGN[machine]) if name == "dispatch" else []
        say(f"{machine}: {test} {' '.join(arguments)}")
        run([_qemu(machine), ROOT / folder / test, *arguments])
