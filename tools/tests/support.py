# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""A scratch checkout, cut off from the network and from the user's cache."""

import hashlib
import io
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# The whole PATH of a miniature checkout. apt is not among them.
TOOLS = "cat cp diff dirname echo git gzip make mkdir mv patch perl rm sh tar tr".split()

NUMBERS = "".join(f"line {n}\n" for n in range(1, 41))
CONFIGURE = r"""
die "unsupported option\n" if grep { $_ eq 'bad-option' } @ARGV;
open my $fh, '>', 'configdata.pm'; print $fh "@ARGV\n";
open $fh, '>', 'Makefile';
print $fh "build_sw depend test crypto/made.c:\n";
print $fh "configdata.pm: Configure\nshow:\n\t\@echo \$(DESTDIR) \$(MAKEFLAGS)\n";
"""
APT_GET = """#!/bin/sh
case "$1 $3" in
indextargets*)
    echo "file:/mirror/ bookworm main"
    echo "file:/security/ bookworm-security main"
    echo "file:/vendor/ nodistro main" ;;
*update) cp "${2%/*}/sources.list" "$HOME/sources.list" ;;
*source) cp "$HOME"/debian/* . ;;
esac
"""
HOOK = """\
Why.

--- a/crypto/a.c
+++ b/crypto/a.c
@@ -4,3 +4,3 @@
 line 4
-line 5
+hooked
 line 6
"""


def miniature_release(version, source=NUMBERS):
    """A tarball with as little as composing needs."""
    files = {
        "Configure": CONFIGURE,
        "VERSION.dat": "MAJOR={}\nMINOR={}\nPATCH={}\n".format(*version.split(".")),
        "crypto/a.c": source,
        "crypto/b.c": NUMBERS,
        "doc/build.info": "",
        "CHANGES.md": "Title\n\n### Changes between 1 and 2 [1 May 2026]\n",
        "Configurations/unix-Makefile.tmpl": "help:\n",
        "util/libcrypto.num": f"stock {version.split('.')[2]} 1_0_0 EXIST::FUNCTION:\n",
        "util/dofile.pl": 'print "$_\\n" for glob "doc/man*/*.pod";',
    }
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(f"openssl-{version}/{name}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return data.getvalue()


def digest(data):
    return hashlib.sha256(data).hexdigest()


class Checkout:
    def __init__(self, scratch):
        self.scratch = Path(scratch).resolve()
        self.top = self.scratch / "checkout"
        self.build = self.top / "build"
        self.cache = self.scratch / "cache" / "ec2-batch"
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.scratch),
            "PYTHON": sys.executable,
            "XDG_CACHE_HOME": str(self.cache.parent),
            "OPENSSL_RELEASE_URL": self.scratch.as_uri() + "/release/{version}",
        }
        self.copy("Configure", "Makefile", ".gitignore", "tools")

    def copy(self, *paths):
        for path in paths:
            (self.top / path).parent.mkdir(parents=True, exist_ok=True)
            copy = shutil.copytree if (ROOT / path).is_dir() else shutil.copy
            copy(ROOT / path, self.top / path)

    def write(self, path, data):
        path = self.top / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data if isinstance(data, bytes) else data.encode())
        return path

    def read(self, path):
        return (self.top / path).read_text()

    def edit(self, path, old, new):
        assert old in self.read(path)
        self.write(path, self.read(path).replace(old, new, 1))

    def run(self, *command, cwd=".", succeeds=True, **env):
        result = subprocess.run(
            command,
            cwd=self.top / cwd,
            env={**self.env, **env},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert (result.returncode == 0) == succeeds, result.stdout
        assert "Traceback" not in result.stdout, result.stdout
        return result.stdout


class MiniatureTest(unittest.TestCase):
    """The real tools, on two miniature releases with one hook and one overlay file."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.co = co = Checkout(scratch.name)
        self.bin = co.scratch / "bin"
        self.bin.mkdir()
        for tool in TOOLS:
            (self.bin / tool).symlink_to(shutil.which(tool))
        co.env["PATH"] = str(self.bin)

        self.releases = {version: miniature_release(version) for version in ("3.5.2", "3.5.10")}
        pins = "".join(f"{version} {digest(data)}\n" for version, data in self.releases.items())
        co.write("upstream/versions", pins)
        co.write("upstream/symbols", "")
        co.write("upstream/patches/series", "first.patch\n")
        co.write("upstream/patches/first.patch", HOOK)
        co.write("crypto/ours.c", "ours\n")

    def publish(self, version, data=None):
        return self.co.write(f"../release/{version}", data or self.releases[version])

    def offer_in_debian(self, version, data):
        self.co.write(f"../debian/openssl_{version}.orig.tar.gz", data)
        self.co.write("../bin/apt-get", APT_GET).chmod(0o755)
        self.co.write("../bin/apt-cache", f"#!/bin/sh\necho 'Version: {version}-1'\n").chmod(0o755)

    def configure(self, *arguments, **env):
        self.publish("3.5.10")
        return self.co.run("./Configure", *arguments, **env)

    def assert_fails(self, message, *command, **env):
        self.assertIn(message, self.co.run(*command, succeeds=False, **env))
