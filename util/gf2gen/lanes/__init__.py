# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Write the word-sliced kernels for a curve list, or the source that builds them for an ISA."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..curves import read_curves
from ..isas import CARRY_LESS
from .emit import back_end, source


def add_arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("curves", type=Path, nargs="?", help="the curve list")
    what.add_argument("--isa", choices=CARRY_LESS)


def run(args: argparse.Namespace) -> str:
    return back_end(CARRY_LESS[args.isa]) if args.isa else source(read_curves(args.curves))
