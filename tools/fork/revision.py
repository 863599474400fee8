# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""The revision of ec2-batch, which "openssl version -a" shows."""

from __future__ import annotations

import os
import re
from pathlib import Path

from .common import ROOT, Failure, run, write_atomically

# Only apps/version.c includes this, so a new revision recompiles nothing else.
HEADER = "apps/include/ec2_revision.h"
# "git archive" replaces the placeholders in this file.
ARCHIVED = ROOT / "tools" / "fork" / "revision.txt"
WORD = re.compile(r"[\w.+/-]+", re.ASCII)


def current() -> str | None:
    given = os.environ.get("EC2_REVISION")
    if given and not WORD.fullmatch(given):
        raise Failure("EC2_REVISION may hold only letters, digits and the characters . _ + - /")
    return given or _from_git() or _from_archive()


def stamp(tree: Path) -> None:
    """Writes the header if it is out of date. One stays if nothing can tell, as under sudo."""
    header, revision = tree / HEADER, current()
    text = f'#define EC2_REVISION "{revision or "unknown"}"\n'.encode()
    if not header.exists() or (revision and header.read_bytes() != text):
        write_atomically(header, text)


def _from_git() -> str | None:
    # Without this test, an archive unpacked in another repository would take that one's revision.
    if not (ROOT / ".git").exists():
        return None
    git = ["git", "--no-optional-locks"]
    try:
        name = run([*git, "describe", "--tags", "--always"], ROOT).decode().strip()
        changes = run([*git, "status", "--porcelain", "--untracked-files=no"], ROOT)
    except Failure:
        return None
    return "-".join(WORD.findall(name)) + ("-dirty" if changes else "")


def _from_archive() -> str | None:
    return next(filter(WORD.fullmatch, ARCHIVED.read_text("utf-8").split()), None)
