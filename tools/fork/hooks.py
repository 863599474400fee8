# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""The hook patches: all that we change in OpenSSL's own files."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from .common import ROOT, Failure, run

FOLDER = ROOT / "upstream" / "patches"


@dataclass(frozen=True)
class Hook:
    name: str
    header: str
    diff: str

    @staticmethod
    def read(path: Path) -> Hook:
        text = path.read_text("utf-8-sig")
        start = re.search(r"(?m)^(--- a/|diff --git )", text)
        if not start or not text[: start.start()].strip():
            raise Failure(f"{path} must hold a header that says why, and then a unified diff")
        return Hook(path.name, text[: start.start()], text[start.start() :])

    def files(self) -> list[str]:
        return re.findall(r"(?m)^\+\+\+ b/(\S+)", self.diff)

    def apply(self, tree: Path, onto: str) -> None:
        """Applies the patch with no fuzz. `onto` names the tree in a message."""
        command = ["patch", "-p1", "-F0", "-f", "--no-backup-if-mismatch"]
        try:
            run(command, tree, stdin=self.diff.encode())
        except Failure as failure:
            raise Failure(f"{self.name} does not apply to {onto}: {failure}") from None


def series(folder: Path = FOLDER) -> list[Hook]:
    lines = (
        line.split("#")[0].strip()
        for line in (folder / "series").read_text("utf-8-sig").splitlines()
    )
    return [Hook.read(folder / name) for name in lines if name]


def difference(path: str, old: Path, new: Path) -> str:
    """The unified diff of one file between two trees."""
    labels = ["--label", f"a/{path}", "--label", f"b/{path}"]
    return run(["diff", "-u", *labels, old / path, new / path], statuses=(0, 1)).decode()
