# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Turns edits to OpenSSL's files in the build tree into a hook patch."""

from __future__ import annotations

import re
import shutil
import tempfile
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path

from . import hooks
from .common import ROOT, Failure, say, sha256, write_atomically
from .hooks import Hook
from .regenerate import is_output
from .tree import BuildTree


def refresh(tree: BuildTree, name: str, why: str, only: Sequence[str]) -> None:
    """Folds the edits into the patch `name`, which goes last in the series if it is new.

    A name such as 4.0/my-hook stands for the part of a hook that only that branch gets.
    """
    branch = tree.tarball.branch
    named = re.fullmatch(r"(?:([\d.]+)/)?(\w[\w.-]*?)(?:\.patch)?", name)
    if not named:
        raise Failure('name the hook: make hook NAME=my-hook WHY="What it is for."')
    if named[1] not in (None, branch):
        raise Failure(
            f"{tree.path} holds OpenSSL {branch}, so it cannot save a hook for {named[1]}"
        )
    name, listed = name.removesuffix(".patch") + ".patch", named[2] + ".patch"
    names = hooks.names()
    order = [part for each in (*names, listed) for part in hooks.parts(each, branch)]
    series = hooks.every(branch)
    earlier = [hook for hook in series if order.index(hook.path) < order.index(name)]
    current = [hook for hook in series if hook.path == name]
    later = series[len(earlier) + len(current) :]
    if not why and not current:
        raise Failure(f'{name} is new, so say what it is for with WHY="...".')
    header = textwrap.fill(why, 76) + "\n\n" if why else current[0].header
    edited = _edited_files(tree, only)
    applied = hooks.every(branch, tree.applied_hooks)
    touched = {*edited, *(path for hook in series + applied for path in hook.files())}

    with tempfile.TemporaryDirectory(dir=tree.private) as scratch:
        pristine = Path(scratch, "pristine")
        tree.tarball.unpack(pristine)

        def patched(label: str, patches: Iterable[Hook]) -> Path:
            copy = Path(scratch, label)
            for path in touched:
                (copy / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(pristine / path, copy / path)
            for patch in patches:
                patch.apply(copy, f"the sources with {name} changed; try a later hook or a new one")
            return copy

        base = patched("base", applied)
        edits = Hook("your edit", "", "".join(hooks.difference(p, base, tree.path) for p in edited))
        before = patched("before", earlier)
        after = patched("after", [*earlier, *current, edits])
        diff = "".join(hooks.difference(path, before, after) for path in sorted(touched))
        if not diff:
            raise Failure(f"that would leave {name} empty. Delete it instead.")
        patched("whole", [*earlier, Hook(name, header, diff), *later])

    write_atomically(hooks.FOLDER / name, (header + diff).encode())
    if listed not in names:
        listing = (hooks.FOLDER / "series").read_text("utf-8-sig").splitlines()
        write_atomically(hooks.FOLDER / "series", "\n".join([*listing, listed, ""]).encode())
    # The edits are safe now, so composing may overwrite them.
    tree.state.files.update({path: sha256(tree.path / path) for path in edited})
    tree.state.inputs = ""
    tree.save()
    say(f"Saved the edits to {', '.join(edited)} in upstream/patches/{name}")
    if not named[1]:
        say("Every branch gets that patch. Try it on the others with 'make check-hooks'.")
    tree.update(tree.tarball)


def _edited_files(tree: BuildTree, only: Sequence[str]) -> list[str]:
    edited = []
    for path in only or sorted(tree.state.files):
        if not tree.is_edited(path):
            if only:
                raise Failure(f"{path} is not an edited file of OpenSSL's in {tree.path}")
        elif (ROOT / path).exists() and "/" in path:
            say(f"Skipping {path}: it is ours, so edit it in the checkout")
        elif is_output(path, tree.path):
            say(f"Skipping {path}: it is generated, so edit its input")
        else:
            edited.append(path)
    if not edited:
        raise Failure(f"nothing to save. First edit OpenSSL's files in {tree.path}.")
    return edited
