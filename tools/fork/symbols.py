# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Adds our functions to libcrypto's exports, with the ordinals that follow the release's own."""

from __future__ import annotations

import re
from pathlib import Path

from .common import ROOT, Failure

LIST = ROOT / "upstream" / "symbols"
ORDINALS = "util/libcrypto.num"


def declared(tree: Path) -> dict[str, str]:
    """The version letters of each listed function that our public headers in `tree` declare."""
    headers = "".join(path.read_text("utf-8") for path in tree.glob("include/openssl/ec2*.h"))
    found = {}
    for number, line in enumerate(LIST.read_text("utf-8-sig").splitlines(), 1):
        entry = re.fullmatch(r"\s*(\w+)\s+([a-z]{1,2})\s*", line)
        if entry:
            if re.search(rf"(?m)^\w.*\b{entry[1]}\(", headers):
                found[entry[1]] = entry[2]
        elif line.strip() and not line.startswith("#"):
            raise Failure(f"{LIST}:{number}: expected a function and one or two letters")
    return found


def export(tree: Path, branch: str) -> None:
    functions = declared(tree)
    text = (tree / ORDINALS).read_text() if functions else ""
    # An earlier commit of the series may have exported some.
    functions = {name: letters for name, letters in functions.items() if f"\n{name} " not in text}
    if not functions:
        return
    last = max(map(int, re.findall(r"(?m)^\w+\s+(\d+)\s", text)))
    for ordinal, (name, letters) in enumerate(functions.items(), last + 1):
        version = f"{branch.replace('.', '_')}_0{letters}"
        text += f"{name:<39} {ordinal}\t{version}\tEXIST::FUNCTION:EC2_BATCH\n"
    (tree / ORDINALS).write_text(text)
