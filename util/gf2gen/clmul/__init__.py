# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Write the carry-less multiplication kernels for the fields of a curve list."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..curves import fields_of, read_curves
from .emit import source


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("curves", type=Path, help="the curve list")


def run(args: argparse.Namespace) -> str:
    return source(fields_of(read_curves(args.curves)))
