# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Exports the overlay and the hooks as a series of commits to OpenSSL."""

from __future__ import annotations

import configparser
import os
import re
import shutil
import tempfile
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from . import hooks, overlay
from .common import ROOT, Failure, run, say
from .tarball import Tarball
from .tree import compose

STEPS_FILE = ROOT / "upstream" / "steps.ini"
COVER_LETTER = ROOT / "upstream" / "cover-letter.txt"
MAIL = "[0-9][0-9][0-9][0-9]-*.patch"


@dataclass
class Step:
    subject: str
    message: str
    patterns: dict[str, list[str]]
    members: list[str] = field(default_factory=list)


class Repository:
    """A git repository that none of the user's settings reach, but for their name."""

    def __init__(self, folder: Path) -> None:
        try:
            identity = run(["git", "var", "GIT_AUTHOR_IDENT"], ROOT).decode()
        except Failure as failure:
            raise Failure(f"the commits need an author. {failure}") from None
        name, email, _ = re.split(" <|> ", identity)
        self._env = {
            "GIT_DIR": str(folder),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            **{f"GIT_{role}_NAME": name for role in ("AUTHOR", "COMMITTER")},
            **{f"GIT_{role}_EMAIL": email for role in ("AUTHOR", "COMMITTER")},
        }

    def git(self, tree: Path, *words: str | Path) -> None:
        run(["git", "-c", "gc.auto=0", *words], tree, {**self._env, "GIT_WORK_TREE": str(tree)})

    def start(self, source: Tarball, tree: Path) -> None:
        source.unpack(tree)
        self.git(tree, "init")
        self.commit(tree, f"OpenSSL {source.version}")

    def commit(self, tree: Path, message: str) -> None:
        self.git(tree, "add", "--all", "--force")
        self.git(tree, "commit", "--quiet", "--message", message)


def plan() -> list[Step]:
    """The steps, each with the files and the hooks that it is the first to match."""
    parser = configparser.ConfigParser(interpolation=None)
    try:
        parser.read_string(STEPS_FILE.read_text(encoding="utf-8-sig"), str(STEPS_FILE))
    except configparser.Error as error:
        raise Failure(str(error)) from None
    steps = []
    for subject in parser.sections():
        entry = dict(parser[subject])
        message = entry.pop("message", "").strip()
        if not message or not entry.keys() <= {"files", "hooks"}:
            raise Failure(f"{STEPS_FILE}: [{subject}] takes a message, with files or hooks")
        steps.append(Step(subject, message, {kind: entry[kind].split() for kind in entry}))

    problems = []
    everything = {"files": overlay.files(), "hooks": [hook.name for hook in hooks.series()]}
    for kind, names in everything.items():
        for name in names:
            for step in steps:
                if any(fnmatchcase(name, pattern) for pattern in step.patterns.get(kind, ())):
                    step.members.append(name)
                    break
            else:
                problems.append(f"{name} belongs to no step")
    problems += [f"[{step.subject}] is empty" for step in steps if not step.members]
    if problems:
        raise Failure("\n  ".join([f"{STEPS_FILE} is out of date:", *problems]))
    return steps


def export(source: Tarball, output: Path) -> None:
    steps = plan()
    with tempfile.TemporaryDirectory() as scratch:
        tree, mails = Path(scratch, "tree"), Path(scratch, "mails")
        repository = Repository(Path(scratch, "git"))
        repository.start(source, tree)
        so_far: set[str] = set()
        for number, step in enumerate(steps, 1):
            say(f"[{number}/{len(steps)}] {step.subject}")
            so_far.update(step.members)
            # Composed afresh, so each commit carries its share of the regenerated files.
            shutil.rmtree(tree)
            series = [hook for hook in hooks.series() if hook.name in so_far]
            compose(source, series, [path for path in overlay.files() if path in so_far], tree)
            repository.commit(tree, f"{step.subject}\n\n{step.message}")
        repository.git(tree, "format-patch", "--cover-letter", "-o", mails, f"HEAD~{len(steps)}")
        _write_cover_letter(mails / "0000-cover-letter.patch", source.version)

        output.mkdir(parents=True, exist_ok=True)
        for stale in output.glob(MAIL):
            stale.unlink()
        for mail in mails.iterdir():
            shutil.copy(mail, output)
    say(f"Wrote the series for OpenSSL {source.version} to {os.path.relpath(output)}")


def apply(source: Tarball, series: Path, tree: Path) -> None:
    """Does what a reviewer would: git am, on the pristine tarball, in the new folder `tree`."""
    mails = sorted(series.glob(MAIL))[1:]  # not the cover letter
    if not mails:
        raise Failure(f"{series} holds no series. Run 'make patches'.")
    tree.mkdir(parents=True)
    repository = Repository(tree / ".git")
    repository.start(source, tree)
    repository.git(tree, "am", *mails)
    say(f"Applied {len(mails)} patches to OpenSSL {source.version} in {os.path.relpath(tree)}")


def _write_cover_letter(mail: Path, version: str) -> None:
    text = COVER_LETTER.read_text(encoding="utf-8").replace("{version}", version)
    subject, _, body = text.partition("\n")
    template = mail.read_text(encoding="utf-8")
    filled = template.replace("*** SUBJECT HERE ***", subject)
    mail.write_text(filled.replace("*** BLURB HERE ***", body.strip()), encoding="utf-8")
