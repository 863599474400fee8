# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""make patches and make dist."""

from support import MiniatureTest

STEPS = """\
[Add our code]
files = crypto/*
hooks = *
message =
    One.

    Two.

[Add a page]
files = doc/*
message = Three.
"""


class ExportTest(MiniatureTest):
    def setUp(self):
        super().setUp()
        self.co.write("doc/man7/page.pod", "page\n")
        self.co.write("upstream/steps.ini", STEPS)
        self.co.write("upstream/cover-letter.txt", "The subject\n\nFor {version}.\n")
        self.co.write("../.gitconfig", "[user]\nname=T\nemail=t@example.org\n[diff]\nnoprefix=1\n")
        self.configure()

    def test_series_gives_the_composed_tree(self):
        self.co.write("dist/patches/0009-stale.patch", "")
        self.co.run("make", "patches")
        letter, code, page = (p.read_text() for p in sorted(self.co.top.glob("dist/patches/*")))
        self.assertRegex(letter, r"(?s)\[PATCH 0/2\] The subject\n.*For 3.5.10.")
        self.assertRegex(code, r"(?s)Add our code\n\nOne.\n\nTwo.\n.*\+hooked.*\+ours")
        self.assertIn("+++ b/doc/build.info", page)

        self.co.run(self.co.env["PYTHON"], "tools/forktool.py", "apply", "dist/patches", "dist/am")
        self.co.run(
            "diff",
            "-r",
            "-x.git",
            "-x.ec2",
            "-xMakefile",
            "-xconfigdata.pm",
            "-xapps",
            "dist/am",
            "build",
        )

    def test_everything_needs_a_step(self):
        self.co.write("apps/new.c", "")
        self.co.edit("upstream/steps.ini", "hooks = *\n", "")
        self.co.edit("upstream/steps.ini", "doc/*", "demos/*")
        output = self.co.run("make", "patches", succeeds=False)
        for problem in ("apps/new.c belongs to no", "first.patch belongs", "[Add a page] is empty"):
            self.assertIn(problem, output)
        self.assertFalse((self.co.top / "dist").exists())

    def test_archive_builds_without_git(self):
        self.assert_fails("a git checkout", "make", "dist")
        for words in ("init", "add .", "commit -m all", "tag v1"):
            self.co.run("git", *words.split())
        self.co.run("make", "dist")
        self.co.run("tar", "-xzf", "checkout/dist/ec2-batch-v1.tar.gz", cwd="..")
        (self.bin / "git").unlink()
        self.co.run("sh", "-c", "./Configure && make", cwd="../ec2-batch-v1")
        self.assertEqual(self.co.read("../ec2-batch-v1/build/crypto/ours.c"), "ours\n")
