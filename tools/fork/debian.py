# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""OpenSSL's release tarballs, as Debian's source packages carry them.

apt runs on private lists, so it needs no privileges and the system's package
state stays untouched. It checks the archive's signature as it always does.
"""

from __future__ import annotations

import re
import shutil
from pathlib import Path

from .common import BRANCHES, Failure, branch_of, run

KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
KNOWN_SUITE = re.compile(r"(?:bullseye|bookworm|trixie|forky|(?:old)*stable|testing)(-security)?")


def source_lines(suite: str) -> list[str]:
    """deb-src lines for the suite on the mirrors that this machine already uses."""
    fields = "$(REPO_URI) $(RELEASE) $(COMPONENT)"
    targets = run(["apt-get", "indextargets", "--no-release-info", "--format", fields])
    lines = set()
    for uri, release, component in re.findall(r"(?m)^(\S+) (\S+) (\S+)$", targets.decode()):
        known = KNOWN_SUITE.fullmatch(release)
        # Experimental has no security suite.
        if known and component == "main" and not (known[1] and suite == "experimental"):
            lines.add(f"deb-src [signed-by={KEYRING}] {uri} {suite}{known[1] or ''} main\n")
    return sorted(lines)


class Archive:
    """The source packages of one branch. Nothing is fetched before the first question."""

    def __init__(self, branch: str, scratch: Path) -> None:
        self._branch = branch
        self._suite = BRANCHES[branch]
        self._scratch = scratch
        self._packages: dict[str, str] | None = None
        self._problem = ""

    def versions(self) -> list[str]:
        if self._packages is None:
            self._packages = {}
            try:
                self._packages = self._update()
            except Failure as failure:
                self._problem = str(failure)
        return list(self._packages)

    def fetch(self, version: str) -> bytes:
        if version not in self.versions():
            raise Failure(self._problem or f"{self._suite} does not carry this version")
        assert self._packages is not None
        self._apt("apt-get", "source", "--download-only", f"openssl={self._packages[version]}")
        return (self._scratch / f"openssl_{version}.orig.tar.gz").read_bytes()

    def _update(self) -> dict[str, str]:
        lines = source_lines(self._suite) if shutil.which("apt-get") else []
        if not lines:
            raise Failure("this machine uses no Debian mirror")
        for folder in ("lists/partial", "cache/archives/partial", "parts"):
            (self._scratch / folder).mkdir(parents=True)
        (self._scratch / "sources.list").write_text("".join(lines))
        (self._scratch / "apt.conf").write_text(
            f'Dir::Etc::SourceList "{self._scratch}/sources.list";\n'
            f'Dir::Etc::SourceParts "{self._scratch}/parts";\n'
            f'Dir::State::Lists "{self._scratch}/lists";\n'
            f'Dir::Cache "{self._scratch}/cache";\n'
            'APT::Get::AllowUnauthenticated "false";\n'
            'Acquire::AllowInsecureRepositories "false";\n'
            # The system's hooks would act on the system's state.
            "#clear APT::Update::Pre-Invoke;\n"
            "#clear APT::Update::Post-Invoke;\n"
            "#clear APT::Update::Post-Invoke-Success;\n"
        )
        # A third party's repository may have looked like a mirror; the others still serve.
        self._apt("apt-get", "update")
        listing = self._apt("apt-cache", "showsrc", "--only-source", "openssl")
        found = re.findall(r"(?m)^Version: ((\d+\.\d+\.\d+)-\S+)$", listing)
        if not found:
            raise Failure("apt could not read the source index; check that 'apt-get update' works")
        return {version: name for name, version in found if branch_of(version) == self._branch}

    def _apt(self, tool: str, *words: str) -> str:
        statuses = (0,) if words[0] == "source" else (0, 100)
        command = [tool, "-c", str(self._scratch / "apt.conf"), *words]
        return run(command, self._scratch, {"LC_ALL": "C"}, statuses=statuses).decode()
