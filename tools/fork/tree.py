# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""The build tree: OpenSSL, its hooks and our overlay, composed in one folder.

The sources are composed afresh in a scratch folder, and only the files that
came out different are moved in. So a failure leaves the tree as it was, and
make sees new times on nothing but what has changed.
"""

from __future__ import annotations

import contextlib
import fcntl
import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

from . import hooks, overlay, revision, symbols
from .common import ROOT, Failure, files_under, sha256, write_atomically
from .regenerate import is_output, regenerate
from .tarball import Tarball

PRIVATE = ".ec2"


@dataclass
class State:
    version: str = ""
    inputs: str = ""  # the fingerprint of what the tree was composed from
    configured: bool = False  # whether Configure has succeeded since they changed
    files: dict[str, str] = field(default_factory=dict)  # SHA-256 of each composed file
    links: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)  # since Configure last succeeded


def fingerprint(tarball: Tarball, paths: list[str]) -> str:
    copied = [sha256(ROOT / path) for path in paths if overlay.is_copied(path)]
    diffs = [hook.diff for hook in hooks.every(tarball.branch)]
    inputs = [tarball.version, paths, copied, diffs, symbols.declared(ROOT)]
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()


def compose(tarball: Tarball, series: list[hooks.Hook], paths: list[str], stage: Path) -> None:
    """Makes the complete sources in `stage`, with copies of the overlay's `paths`."""
    tarball.unpack(stage)
    overlay.check_no_clash(paths, stage)
    for hook in series:
        hook.apply(stage, f"OpenSSL {tarball.version}")
        for path in hook.files():
            if is_output(path, stage):
                raise Failure(f"{hook.path} patches {path}, which is generated. Patch its input.")
    for path in paths:
        (stage / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / path, stage / path)
    regenerate(stage, series)
    symbols.export(stage, tarball.branch)


class BuildTree:
    def __init__(self, name: str | None = None) -> None:
        """A relative name counts from the checkout, where make runs."""
        name = name or os.environ.get("EC2_BUILD_DIR") or "build"
        self.path = (ROOT / os.path.expanduser(name)).resolve()
        self.private = self.path / PRIVATE
        self.state = State()
        self._load()

    @property
    def tarball(self) -> Tarball:
        return Tarball(self.state.version, self.private / "openssl.tar.gz")

    @property
    def applied_hooks(self) -> Path:
        return self.private / "patches"

    def check_place(self) -> None:
        if not self.private.is_dir() and self.path.exists():
            if not self.path.is_dir() or any(self.path.iterdir()):
                raise Failure(f"{self.path} is in the way. Move it, or use --build-dir=DIR.")
        sources = [ROOT / folder for folder in overlay.FOLDERS]
        for folder in (self.path, *self.path.parents):
            if folder in sources or (folder != self.path and (folder / PRIVATE).is_dir()):
                raise Failure(f"cannot build inside {folder}. Choose another --build-dir.")

    def check_configured(self) -> None:
        if not self.state.version or not (self.path / "Makefile").is_file():
            raise Failure(f"{self.path} is not configured. Run ./Configure enable-ec2-batch.")

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        self.private.mkdir(parents=True, exist_ok=True)
        with (self.private / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self._load()
            yield

    def save(self) -> None:
        write_atomically(self.private / "state.json", json.dumps(asdict(self.state)).encode())

    def is_edited(self, path: str) -> bool:
        place = self.path / path
        return (
            path in self.state.files and place.is_file() and sha256(place) != self.state.files[path]
        )

    def update(self, tarball: Tarball, force: bool = False) -> None:
        """Follows the checkout. `force` also brings back files that were deleted here."""
        paths = overlay.files()
        inputs = fingerprint(tarball, paths)
        if force or inputs != self.state.inputs:
            with tempfile.TemporaryDirectory(dir=self.private) as stage:
                compose(tarball, hooks.every(tarball.branch), paths, Path(stage))
                self.install(Path(stage), [p for p in paths if not overlay.is_copied(p)])
            if tarball.path != self.tarball.path:
                write_atomically(self.tarball.path, tarball.path.read_bytes())
            shutil.rmtree(self.applied_hooks, ignore_errors=True)
            shutil.copytree(hooks.FOLDER, self.applied_hooks)
            if inputs != self.state.inputs:
                self.state.configured = False
            self.state.version, self.state.inputs = tarball.version, inputs
            self.save()
        # Always, because OpenSSL's "make clean" deletes every link.
        for path in self.state.links:
            overlay.link(path, self.path)
        revision.stamp(self.path)

    def _load(self) -> None:
        try:
            self.state = State(**json.loads((self.private / "state.json").read_bytes()))
        except (FileNotFoundError, NotADirectoryError):
            pass
        except (ValueError, TypeError):
            raise Failure(f"{self.path} is damaged. Delete it and run ./Configure.") from None

    def install(self, stage: Path, links: list[str]) -> None:
        old = self.state.files
        new = {path: sha256(stage / path) for path in set(files_under(stage)) - set(links)}
        removed = sorted({*old, *self.state.links} - {*new, *links})
        changed = [
            path
            for path, digest in new.items()
            if not (self.path / path).exists()
            or (digest != old.get(path) and digest != sha256(self.path / path))
        ]
        edited = [path for path in changed + removed if self.is_edited(path)]
        if edited:
            raise Failure(
                f"your edits to {', '.join(edited)} in {self.path} would be lost. "
                "Save them with 'make hook', or delete those files."
            )
        for path in removed:
            (self.path / path).unlink(missing_ok=True)
        for folder, _, _ in os.walk(stage):
            (self.path / Path(folder).relative_to(stage)).mkdir(exist_ok=True)
        for path in changed:
            os.utime(stage / path)
            (stage / path).replace(self.path / path)
        self.state.files, self.state.links = new, links
        self.state.removed += removed
