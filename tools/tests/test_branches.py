# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""One overlay on two branches of OpenSSL."""

from support import HOOK, NUMBERS, MiniatureTest, digest, miniature_release

FOUR = NUMBERS.replace("line 19\n", "new in 4\n")


class BranchTest(MiniatureTest):
    def setUp(self):
        super().setUp()
        self.releases["4.0.2"] = miniature_release("4.0.2", FOUR)
        pins = self.co.read("upstream/versions")
        self.co.write("upstream/versions", f"{pins}4.0.2 {digest(self.releases['4.0.2'])}\n")

    def configure_four(self, *arguments):
        self.publish("4.0.2")
        return self.co.run("./Configure", "--with-openssl-version=4.0.2", *arguments)

    def assert_major(self, major):
        self.assertIn(f"MAJOR={major}", self.co.read("build/VERSION.dat"))

    def test_the_default_is_the_long_term_branch(self):
        file = self.publish("4.0.2")
        self.assert_fails("cannot download", "./Configure")
        self.co.run("./Configure", "--with-openssl-version=4.0")
        self.assert_major(4)
        self.assertNotIn("WARNING", self.configure())
        self.assert_major(3)
        self.assertNotIn("WARNING", self.configure(f"--with-openssl-tarball={file}"))
        self.assert_major(4)
        self.assertNotIn("WARNING", self.configure(OPENSSL_TARBALL=str(self.publish("3.5.10"))))

    def test_each_branch_has_its_debian_suite(self):
        self.offer_in_debian("4.0.2", self.releases["4.0.2"])
        self.co.run("./Configure", "--with-openssl-version=4.0.2")
        self.assertRegex(
            self.co.read("../sources.list"), r"\Adeb-src \S+ file:/mirror/ experimental main\n\Z"
        )

    def test_the_last_resort_stays_on_the_branch(self):
        self.offer_in_debian("4.0.3", miniature_release("4.0.3"))
        self.assert_fails("cannot download", "./Configure")
        self.assert_fails("cannot download", "./Configure", "--with-openssl-version=4.0.2")
        self.assertIn("Using 4.0.3", self.co.run("./Configure", "--with-openssl-version=4.0"))

    def test_a_part_applies_to_its_branch_alone(self):
        self.co.write("upstream/patches/4.0/first.patch", HOOK.replace("a.c", "b.c"))
        self.configure()
        self.assertNotIn("hooked", self.co.read("build/crypto/b.c"))
        self.configure_four()
        for name in ("a.c", "b.c"):
            self.assertIn("hooked", self.co.read(f"build/crypto/{name}"))
        self.co.write("upstream/patches/series", "first.patch\nmistyped.patch\n")
        self.assert_fails("mistyped.patch, which does not exist", "make")

    def test_hook_saves_the_shared_part_or_that_of_a_branch(self):
        co = self.co
        self.configure_four()
        co.edit("build/crypto/a.c", "line 20", "only 4")
        self.assert_fails("cannot save a hook for 3.5", "make", "hook", "NAME=3.5/first", "WHY=No.")
        co.run("make", "hook", "NAME=4.0/first", "WHY=Why.")
        self.assertEqual(co.read("upstream/patches/first.patch"), HOOK)
        co.edit("build/crypto/a.c", "line 30", "shared")
        co.run("make", "hook", "NAME=first")
        co.edit("build/crypto/b.c", "line 30", "own")
        co.run("make", "hook", "NAME=4.0/own", "WHY=Why.")
        self.assertEqual(co.read("upstream/patches/series"), "first.patch\nown.patch\n")
        self.assertRegex(co.read("build/crypto/a.c"), r"(?s)hooked.*only 4.*shared")
        self.configure()
        self.assertRegex(co.read("build/crypto/a.c"), r"(?s)hooked.*line 20.*shared")
        self.assertEqual(co.read("build/crypto/b.c"), NUMBERS)

    def test_check_hooks_tries_both_and_names_what_it_skips(self):
        self.configure()
        self.assertIn("Skipping OpenSSL 4.0.2", self.co.run("make", "check-hooks"))
        self.publish("4.0.2")
        output = self.co.run("make", "check-hooks")
        self.assertRegex(output, r"(?s)apply to OpenSSL 4\.0\.2.*apply to OpenSSL 3\.5\.10")
        self.co.edit("build/crypto/a.c", "line 20", "next to what differs")
        self.co.run("make", "hook", "NAME=first")
        self.assert_fails("first.patch does not apply to OpenSSL 4.0.2", "make", "check-hooks")

    def test_pin_takes_either_branch(self):
        self.offer_in_debian("4.0.3", miniature_release("4.0.3"))
        self.co.write("upstream/patches/3.5/first.patch", HOOK)  # would not apply
        self.assert_fails("3.5 or 4.0", "make", "pin", "VERSION=3.6.0")
        self.co.run("make", "pin", "VERSION=4.0.3")
        versions = self.co.read("upstream/versions").split()[::2]
        self.assertEqual(versions, ["4.0.3", "4.0.2", "3.5.10", "3.5.2"])

    def test_ordinals_follow_those_of_the_release(self):
        def exports():
            return [
                line.split()[:3] for line in self.co.read("build/util/libcrypto.num").splitlines()
            ]

        self.co.write("upstream/symbols", "# Why.\nold ec\nnew ed\n")
        self.co.write(
            "include/openssl/ec2.h", "/* Unlike new(), this is here. */\nint old(void);\n"
        )
        self.configure()
        self.assertEqual(exports(), [["stock", "10", "1_0_0"], ["old", "11", "3_5_0ec"]])
        self.configure_four()
        self.co.write("include/openssl/ec2.h", "int old(void);\nchar *new(void);\n")
        self.co.run("make")
        self.assertEqual(exports()[1:], [["old", "3", "4_0_0ec"], ["new", "4", "4_0_0ed"]])
        self.co.write("upstream/symbols", "old 6055\n")
        self.assert_fails("symbols:1: expected", "make")
