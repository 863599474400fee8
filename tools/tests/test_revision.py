# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""The revision that "openssl version -a" shows."""

from support import HOOK, MiniatureTest

HEADER = "build/apps/include/ec2_revision.h"


class RevisionTest(MiniatureTest):
    def setUp(self):
        super().setUp()
        self.co.copy(".gitattributes")
        self.co.write("../.gitconfig", "[user]\nname=T\nemail=t@example.org\n")
        self.configure()

    def git(self, *commands):
        return [self.co.run("git", *words.split()).strip() for words in commands][-1]

    def revision(self, top=".", **env):
        self.co.run("make", cwd=top, **env)
        return self.co.read(f"{top}/{HEADER}").split('"')[1]

    def times(self):
        return {path: path.stat().st_mtime_ns for path in self.co.build.rglob("*.*")}

    def test_it_follows_git_and_touches_one_file(self):
        self.assertEqual(self.revision(), "unknown")
        commit = self.git("init", "add .", "commit -m all", "rev-parse --short HEAD")
        before = self.times()
        self.assertEqual(self.revision(), commit)
        after = self.times()
        self.assertEqual([p for p in after if after[p] != before[p]], [self.co.top / HEADER])
        self.revision()
        self.assertEqual(self.times(), after)

        self.git("tag v1")
        self.co.write("crypto/ours.c", "edited\n")
        self.assertEqual(self.revision(), "v1-dirty")
        (self.bin / "git").unlink()
        self.assertEqual(self.revision(), "v1-dirty")

    def test_an_archive_keeps_its_own_even_inside_a_repository(self):
        commit = self.git("init", "add .", "commit -m all", "rev-parse --short HEAD")
        for name in (commit, "v1"):
            self.co.run("make", "dist")
            self.git("commit --allow-empty -m later", "tag -f v1")
            self.co.run("tar", "-xzf", f"ec2-batch-{name}.tar.gz", cwd="dist")
            self.co.run("./Configure", cwd=f"dist/ec2-batch-{name}")
            self.assertEqual(self.revision(f"dist/ec2-batch-{name}"), name)

    def test_the_environment_can_name_it(self):
        self.assertEqual(self.revision(EC2_REVISION="1.0+local"), "1.0+local")
        self.assert_fails("EC2_REVISION may hold only", "make", EC2_REVISION='a"b')

    def test_a_hook_can_stay_out_of_the_series(self):
        local = HOOK.replace("a.c", "b.c").replace("Why.", "Why.\n\nForwarded: not-needed")
        self.co.write("upstream/patches/local.patch", local)
        self.co.write("upstream/patches/series", "first.patch\nlocal.patch\n")
        self.co.run("make")
        self.assertIn("hooked", self.co.read("build/crypto/b.c"))
        script = "from fork import hooks; print(*(hook.name for hook in hooks.series('3.5')))"
        output = self.co.run(self.co.env["PYTHON"], "-Bc", script, cwd="tools")
        self.assertEqual(output, "first.patch\n")
