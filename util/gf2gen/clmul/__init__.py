# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Write the carry-less kernels for a curve list, or the source that builds them for an ISA."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..curves import read_curves
from ..isas import CARRY_LESS, Isa
from .emit import NOTICE, source


def add_arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("curves", type=Path, nargs="?", help="the curve list")
    what.add_argument("--isa", choices=CARRY_LESS)


def _back_end(isa: Isa) -> str:
    return (
        f"{NOTICE}\n#define V_ISA(name) ossl_ec2_clmul_{isa.name}_##name\n"
        f"#define V_BITS {isa.bits}\n"
        + isa.define_target("V_TARGET")
        + f'\n#include "{isa.primitives}"\n#include "kernels.inc"\n'
    )


def run(args: argparse.Namespace) -> str:
    if args.isa:
        return _back_end(CARRY_LESS[args.isa])
    return source(read_curves(args.curves))
