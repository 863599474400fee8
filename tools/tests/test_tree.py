# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""How the build tree follows the checkout, and how edits become hooks."""

from support import MiniatureTest


class TreeTest(MiniatureTest):
    def time(self, path):
        return (self.co.build / path).stat().st_mtime_ns

    def test_make_before_configure(self):
        self.assert_fails("Run ./Configure", "make")
        self.assertFalse(self.co.build.exists())

    def test_options_and_targets_pass_through(self):
        self.configure("no-asm", "--build-dir=build-2", "--prefix=/a b")
        self.assertEqual(self.co.read("build-2/configdata.pm"), "no-asm --prefix=/a b\n")
        output = self.co.run("make", "-j2", "show", "DESTDIR=stage", "EC2_BUILD_DIR=build-2")
        self.assertRegex(output, rf"\A{self.co.top}/stage .*jobserver")

    def test_any_name_is_a_target(self):
        self.configure()
        (self.co.top / "test").mkdir()
        self.co.write("crypto/new.c", "")
        self.co.run("make", "test")
        self.assertTrue((self.co.build / "crypto/new.c").exists())
        self.co.run("make", "crypto/made.c")

    def test_overlay_files_come_and_go(self):
        self.configure()
        self.co.write("doc/man7/new.pod", "new")
        self.co.write("crypto/ours.c~", "a backup")
        (self.co.top / "crypto/ours.c").unlink()
        self.co.run("make")
        self.assertEqual(self.co.read("build/doc/build.info"), "doc/man7/new.pod\n")
        self.assertEqual(sorted(p.name for p in self.co.build.glob("crypto/*")), ["a.c", "b.c"])

        (self.co.build / "doc/man7/new.pod").unlink()  # as OpenSSL's "make clean" does
        self.co.run("make")
        self.assertEqual(self.co.read("build/doc/man7/new.pod"), "new")

    def test_overlay_may_not_hide_upstream(self):
        self.configure()
        self.co.write("crypto/b.c", "")
        self.assert_fails("crypto/b.c is one of OpenSSL's files", "make")

    def test_only_changed_files_get_new_times(self):
        self.configure()
        hooked, other = self.time("crypto/a.c"), self.time("crypto/b.c")
        self.co.write("crypto/new.c", "")
        self.co.run("make")
        self.assertEqual(self.time("crypto/a.c"), hooked)
        self.co.edit("upstream/patches/first.patch", "hooked", "changed")
        self.co.run("make")
        self.assertIn("changed", self.co.read("build/crypto/a.c"))
        self.assertGreater(self.time("crypto/a.c"), hooked)
        self.assertEqual(self.time("crypto/b.c"), other)

    def test_broken_hook_leaves_the_tree_alone(self):
        self.configure()
        before = sorted(self.co.build.rglob("*")), self.time("crypto/a.c")
        self.co.edit("upstream/patches/first.patch", "-line 5", "-line five")
        self.assert_fails("does not apply", "make")
        self.assertEqual((sorted(self.co.build.rglob("*")), self.time("crypto/a.c")), before)

    def test_edits_are_never_overwritten(self):
        self.configure()
        self.co.edit("build/crypto/a.c", "line 30", "my edit")
        self.co.edit("upstream/patches/first.patch", "hooked", "pulled")
        self.assert_fails("would be lost", "make")
        self.co.run("make", "hook", "NAME=mine", "WHY=Mine.")
        self.assertRegex(self.co.read("build/crypto/a.c"), r"(?s)pulled.*my edit")

    def test_hook_is_created_and_refreshed(self):
        self.configure()
        self.assert_fails("nothing to save", "make", "hook", "NAME=first")
        self.co.edit("build/crypto/a.c", "line 20", "second")
        self.co.edit("build/crypto/b.c", "line 20", "kept for later")
        self.assert_fails("WHY=", "make", "hook", "NAME=second")
        self.co.run("make", "hook", "NAME=second", "WHY=It's `why`.", "FILES=crypto/a.c")
        second = self.co.read("upstream/patches/second.patch")
        self.assertTrue(second.startswith("It's `why`.\n\n--- a/crypto/a.c\n"))
        self.assertNotIn("later", second)

        self.co.run("make", "hook", "NAME=first")
        self.assertRegex(self.co.read("upstream/patches/first.patch"), r"(?s)\AWhy.*hooked.*later")
        self.assertEqual(self.co.read("upstream/patches/series"), "first.patch\nsecond.patch\n")
        self.configure("--build-dir=build-2")
        for name in ("crypto/a.c", "crypto/b.c"):
            self.assertEqual(self.co.read(f"build-2/{name}"), self.co.read(f"build/{name}"))

    def test_hook_may_not_break_a_later_one(self):
        self.configure()
        self.co.edit("build/crypto/a.c", "line 20", "second")
        self.co.run("make", "hook", "NAME=second", "WHY=Why.")
        first = self.co.read("upstream/patches/first.patch")
        self.co.edit("build/crypto/a.c", "line 21", "too near")
        self.assert_fails("try a later hook", "make", "hook", "NAME=first")
        self.assertEqual(self.co.read("upstream/patches/first.patch"), first)
        self.assertIn("too near", self.co.read("build/crypto/a.c"))
