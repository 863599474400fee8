# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Paths, errors and child processes."""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# The branches of OpenSSL that we follow, each with the Debian suite that carries it.
BRANCHES = {"3.5": "trixie", "4.0": "experimental"}
DEFAULT_BRANCH = "3.5"


class Failure(Exception):
    """A problem that the user can put right. The message says how."""


def branch_of(version: str) -> str:
    return ".".join(version.split(".")[:2])


def say(message: str) -> None:
    print(message, flush=True)


def perl() -> str:
    return os.environ.get("PERL") or "perl"


def make() -> str:
    return os.environ.get("MAKE") or ("gmake" if shutil.which("gmake") else "make")


def require(*tools: str) -> None:
    missing = [tool for tool in tools if shutil.which(tool) is None]
    if missing:
        raise Failure(f"cannot find {', '.join(missing)}. Install what is missing, or fix PATH.")


def run(
    command: Sequence[str | Path],
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    statuses: Sequence[int] = (0,),
) -> bytes:
    """Returns the command's output. `env` adds to the environment."""
    words = [str(word) for word in command]
    require(words[0])
    result = subprocess.run(
        words, cwd=cwd, env={**os.environ, **(env or {})}, input=stdin, capture_output=True
    )
    if result.returncode not in statuses:
        output = (result.stdout + result.stderr).decode(errors="replace").strip()
        raise Failure(f"{words[0]} failed:\n{output[-3000:]}")
    return result.stdout


def sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def files_under(top: Path) -> Iterator[str]:
    """Yields the path of each file under `top`, relative to it."""
    for folder, _, names in os.walk(top):
        prefix = Path(folder).relative_to(top)
        for name in names:
            yield (prefix / name).as_posix()


def write_atomically(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
