# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Our own files that have a place in OpenSSL's tree."""

from __future__ import annotations

import os
import re
from pathlib import Path

from .common import ROOT, Failure, files_under

FOLDERS = ["apps", "crypto", "demos", "fuzz", "include", "providers", "test", "util"]
FOLDERS += [f"doc/man{section}" for section in (1, 3, 5, 7)]
LITTER = re.compile(r"(^|/)(\.|#|__pycache__/)|(~|\.orig|\.rej)$")


def files() -> list[str]:
    paths = (f"{folder}/{name}" for folder in FOLDERS for name in files_under(ROOT / folder))
    return sorted(path for path in paths if not LITTER.search(path))


def is_copied(path: str) -> bool:
    """Configure's inputs are copied, since their times are adjusted. All else is linked."""
    return path.endswith("/build.info") or path.startswith("util/perl/")


def check_no_clash(paths: list[str], tree: Path) -> None:
    for path in paths:
        if (tree / path).exists():
            raise Failure(f"{path} is one of OpenSSL's files. Change it with 'make hook' instead.")


def link(path: str, tree: Path) -> None:
    """Links a file, never a folder: Configure would resolve that, and lose its parent."""
    place = tree / path
    target = os.path.relpath(ROOT / path, place.parent)
    if place.is_symlink():
        if os.readlink(place) == target:
            return
    elif place.exists() and place.read_bytes() != (ROOT / path).read_bytes():
        raise Failure(f"{place} should be a link to {path}. Save any edits there, and delete it.")
    place.parent.mkdir(parents=True, exist_ok=True)
    place.unlink(missing_ok=True)
    place.symlink_to(target)
