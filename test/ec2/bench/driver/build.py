# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Finds the build tree, and builds one program there, quietly and in parallel."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from gf2gen.field import InputError

from .model import SOURCES


def configured_tree() -> Path:
    tree = SOURCES / os.path.expanduser(os.environ.get("EC2_BUILD_DIR") or "build")
    if not (tree / "configdata.pm").is_file():
        raise InputError(f"{tree} is not configured. Run ./Configure enable-ec2-batch.")
    return tree.resolve()


def output_of(command: Sequence[str | Path], tree: Path, **env: str) -> str:
    """Runs a command in the build tree. `env` adds to the environment."""
    done = subprocess.run(
        command, cwd=tree, env={**os.environ, **env}, capture_output=True, errors="replace"
    )
    if done.returncode != 0:
        raise InputError(f"{command[0]} failed:\n{done.stdout}{done.stderr}".rstrip())
    return done.stdout


class Progress:
    """One line that is rewritten on a terminal; elsewhere, a line for each stage."""

    def __init__(self) -> None:
        self._stage = ""

    def show(self, stage: str, detail: str) -> None:
        if sys.stderr.isatty():
            print(f"\r\033[K{stage}: {detail}", end="", file=sys.stderr, flush=True)
        elif stage != self._stage:
            print(stage, file=sys.stderr, flush=True)
        self._stage = stage

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        if sys.stderr.isatty():
            print("\r\033[K", end="", file=sys.stderr, flush=True)


def _check_options(tree: Path, target: str) -> None:
    perl = os.environ.get("PERL") or "perl"
    script = 'print "$_ " for keys %disabled'
    disabled = output_of([perl, "-I.", "-Mconfigdata", "-e", script], tree)
    needs = {"ec2-batch": "enable-ec2-batch, and neither no-ec nor no-ec2m"}
    if target.startswith("test/"):
        needs["tests"] = "enable-ec2-batch, and neither no-tests nor no-apps"
    else:
        needs["apps"] = "enable-ec2-batch, and without no-apps"
    for option, advice in needs.items():
        if option in disabled.split():
            raise InputError(
                f"this tree was configured without {option}. Run ./Configure with {advice}."
            )


def build(tree: Path, target: str, *more: str) -> None:
    _check_options(tree, target)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    has_jobs = re.search(r"(^| )(-j|--jobserver)", os.environ.get("MAKEFLAGS", ""))
    make = os.environ.get("MAKE") or shutil.which("gmake") or "make"
    command = [make, "-C", str(tree), *([] if has_jobs else [f"-j{cores or 1}"])]
    compiled, last = 0, deque[str](maxlen=30)
    with Progress() as progress:
        for goals in (["build_generated"], [target, *more]):
            # Any job server's descriptors have to stay open.
            with subprocess.Popen(
                [*command, *goals],
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                errors="replace",
                close_fds=False,
            ) as child:
                for line in child.stdout or ():
                    if " -c -o " in line:
                        compiled += 1
                        progress.show(f"Building {target}", f"{compiled} files")
                    else:
                        last.append(line[:300].rstrip())
            if child.returncode != 0:
                raise InputError("\n".join([f"cannot build {target}:", *last]))
