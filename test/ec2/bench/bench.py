#!/usr/bin/env python3
# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Drives ec2_bench and openssl speed: the commands behind "make bench" and "make speed"."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[3] / "util"))

from driver import evp, fleet, speed, suite
from driver.build import build, configured_tree
from gf2gen.field import InputError
from gf2gen.timing import PROGRAM


def positive(text: str) -> int:
    if not 0 < int(text) <= 10**9:
        raise ValueError
    return int(text)


def built(*targets: str) -> Path:
    tree = configured_tree()
    build(tree, *targets)
    return tree


def build_command(args: argparse.Namespace) -> None:
    built(PROGRAM)


def speed_command(args: argparse.Namespace) -> None:
    speed.compare(built(speed.PROGRAM, speed.WRAPPER), args.seconds)


def fleet_command(args: argparse.Namespace) -> None:
    fleet.measure(built(speed.PROGRAM, speed.WRAPPER), args.devices)


def bench_command(args: argparse.Namespace) -> None:
    folder = args.output or configured_tree() / "bench"
    folder.mkdir(parents=True, exist_ok=True)
    if args.replay:
        results = suite.read(args.replay)
    else:
        sections = suite.subset("sections", args.sections, suite.SECTIONS)
        program = args.program or built(PROGRAM) / PROGRAM
        setup = suite.set_up(program, args.curves, args.operations, args.signatures)
        results = suite.measure(program, setup, sections, args.sweeps)
    print(results.markdown())
    print(f"Wrote {', '.join(map(str, results.write(folder)))}")


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(description=__doc__)
    commands = top.add_subparsers(required=True, dest="command")
    commands.add_parser("build", help="build ec2_bench").set_defaults(run=build_command)

    quick = commands.add_parser("speed", help="run openssl speed beside the legacy method")
    quick.set_defaults(run=speed_command)
    quick.add_argument("--seconds", type=positive, default=2, help="for each rate; default: 2")

    devices = commands.add_parser("fleet", help="time openssl ec2 from keys to verdicts")
    devices.set_defaults(run=fleet_command)
    devices.add_argument("--devices", type=positive, default=10**5, help="default: 10^5")

    full = commands.add_parser("bench", help="measure everything; lists take commas")
    full.set_defaults(run=bench_command)
    option = full.add_argument
    option("--curves", default="", help="such as B-233,sect283k1 or nist; default: all")
    option("--sections", default="", help=f"of {', '.join(suite.SECTIONS)}; default: all")
    option("--operations", default="", help=f"of {', '.join(evp.OPERATIONS)}; default: all")
    option("--sweeps", type=positive, default=6, help="more for a noisy machine; default: 6")
    option("--signatures", type=positive, default=10**7, help="in the long run; default: 10^7")
    option("--output", type=Path, metavar="FOLDER", help="default: bench/ in the build tree")
    option("--program", type=Path, help="use this ec2_bench, and build nothing")
    option("--replay", type=Path, metavar="JSON", help="measure nothing; redraw that run")
    return top


def main() -> int:
    args = parser().parse_args()
    try:
        args.run(args)
    except (InputError, OSError) as error:
        print(f"{args.command}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
