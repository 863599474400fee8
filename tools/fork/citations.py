# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Finds mentions of files, manual pages and make targets that the series lacks."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from . import overlay
from .common import ROOT, files_under

FILE = re.compile(
    r"(?<![\w./<$)}*-])(?:\.\./)*(\w[\w./-]*\.(?:c|h|inc|py|p[lm]|sh|md|txt|ini|t))\b"
)
PAGE = re.compile(r"\b([\w-]+)\(([1357])\)")
TARGET = re.compile(r"\bmake ([a-z][\w-]*)")
RULE = re.compile(r"(?m)^([a-z][\w-]*):")


def _endings(paths: Iterable[str]) -> set[str]:
    """Each path, and what is left of it as its leading folders are taken away."""
    parts = (path.split("/") for path in paths)
    return {"/".join(names[i:]) for names in parts for i in range(len(names))}


def _pages(texts: Mapping[str, str]) -> set[tuple[str, str]]:
    """The names that some manual pages document, each with its section."""
    found: set[tuple[str, str]] = set()
    for path, text in texts.items():
        names = re.search(r"(?s)=head1 NAME\n(.*?)\s- ", text)
        if path.startswith("doc/man") and names:
            found.update((name, path[len("doc/man")]) for name in re.findall(r"[\w-]+", names[1]))
    return found


def dangling(tree: Path, texts: Mapping[str, str]) -> Iterator[str]:
    """Checks our `texts`, by their names, against the `tree` at the end of the series."""
    ours = overlay.files()
    others = [f"{top}/{p}" for top in ("doc", "tools", "upstream") for p in files_under(ROOT / top)]
    in_fork = _endings(ours + others)
    generated = re.findall(r"GENERATE\[(.*?)\]", "".join(texts.values()))
    present = _endings(path.removesuffix(".in") for path in files_under(tree))

    manual = {path: (ROOT / path).read_text("utf-8") for path in ours if path.startswith("doc/")}
    lost_pages = _pages(manual) - _pages(texts)
    rules = (tree / "Configurations/unix-Makefile.tmpl").read_text("utf-8")
    lost_targets = set(RULE.findall((ROOT / "Makefile").read_text())) - set(RULE.findall(rules))

    def is_lost(file: str) -> bool:
        # A bare name may as well be a member of a struct, or a file that a test makes.
        is_source = file in in_fork or ("/" in file and not file.endswith(".txt"))
        return is_source and file not in present and file.rpartition("/")[2] not in generated

    for name, text in texts.items():
        for number, line in enumerate(text.split("\n"), 1):
            if line.startswith("#include"):
                continue  # It may be for another branch, and the compiler checks it.
            lost = [file for file in FILE.findall(line) if is_lost(file)]
            lost += [page[0] for page in PAGE.finditer(line) if page.groups() in lost_pages]
            lost += [f"make {target}" for target in TARGET.findall(line) if target in lost_targets]
            yield from (f"{name}:{number} cites {what}, which the series lacks" for what in lost)
