# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""The file of plans, what the build makes of it, and how the tuner chooses."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from common import CURVES, GENERATOR

from gf2gen.curves import fields_of, read_curves
from gf2gen.field import Field, InputError
from gf2gen.isas import ISAS
from gf2gen.plans import Plan, format_plans, plan_for, read_plans
from gf2gen.timing import Timings
from gf2gen.tune_plans import choose

PLANS = CURVES.with_name("plans.txt")
HEAD = "version 1\nmeasured clmul/vpclmul Some CPU\n"
F233 = Field.parse("233,74,0")


class Files(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.file = Path(folder.name) / "plans.txt"

    def read(self, text):
        self.file.write_bytes(text.encode())
        return read_plans(self.file)

    def generate(self, *words):
        command = [sys.executable, "-B", GENERATOR, *words]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def test_committed_file_is_as_the_tuner_writes_it(self):
        findings = read_plans(PLANS)
        self.assertEqual(format_plans(findings), PLANS.read_text())
        fields = set(map(str, fields_of(read_curves(CURVES))))
        self.assertLessEqual({field for _, field in findings}, fields)

    def test_any_layout(self):
        found = self.read(
            "\ufeff# note\r\nversion 1\r\n\r\nmeasured clmul/vpclmul Some  CPU\r\n"
            " 233,74,0\t6 32 700 1500 # why"
        )
        self.assertEqual(found, {("clmul/vpclmul", "233,74,0"): Plan(6, 32, 700, 1500, "Some CPU")})

    def test_each_line_keeps_its_cpu(self):
        found = self.read(HEAD + "233,74,0 5 64 1 2\n113,9,0 5 64 3 4\n")
        found["clmul/vpclmul", "113,9,0"] = Plan(4, 16, 5, 6, "Another")
        found["bitslice/neon", "113,9,0"] = Plan(8, 128, 7, 0, "A third")
        self.assertEqual(self.read(format_plans(found)), found)

    def test_bad_input_is_named(self):
        for text, message in {
            "": "expected 'version 1'",
            "version\n": ":1: expected 'version 1'",
            "# note\nversion 2\n": ":2: version 2 is unknown",
            "version 1\n233,74,0 5 64 1 2\n": ":2: expected 'measured",
            "version 1\nmeasured vpclmul CPU\n": ":2: vpclmul is none of",
            "version 1\nmeasured bitslice/avx2 CPU\n233,74,0 8 256 1 2\n": "must be 0",
            HEAD + "233,74,0 5 64 1\n": ":3: expected 'measured",
            HEAD + "233,74 5 64 1 2\n": ":3: '233,74' is not a trinomial",
            HEAD + "233,74,0 5 64 1 2\n" * 2: ":4: 233,74,0 stands twice",
            HEAD + "233,74,0 5 64 1.5 2\n": "whole numbers",
            HEAD + "233,74,0 5 64 -1 2\n": "whole numbers",
            HEAD + "233,74,0 5 \uff16\uff14 1 2\n": "whole numbers",
            HEAD + f"233,74,0 5 64 {'9' * 5000} 2\n": "whole numbers",
            HEAD + "233,74,0 1 64 1 2\n": "window must be",
            HEAD + "233,74,0 10 64 1 2\n": "window must be",
            HEAD + "233,74,0 5 0 1 2\n": "multiple of 2",
            HEAD + "233,74,0 5 63 1 2\n": "multiple of 2",
            HEAD + "233,74,0 5 514 1 2\n": "up to 512",
            HEAD + "233,74,0 5 64 0 2\n": "out of range",
            HEAD + "233,74,0 5 64 1 2147483648\n": "out of range",
            HEAD + "233,74,0 5 64 1 0\n": "must be above 0",
        }.items():
            with self.subTest(text[-40:]):
                with self.assertRaises(InputError) as caught:
                    self.read(text)
                self.assertIn(message, str(caught.exception))

    def test_estimates_follow_a_measured_relative(self):
        found = self.read(HEAD + "233,74,0 6 32 1000 3000\n")
        self.assertLess(plan_for(found, "clmul/vpclmul512", F233).batch, 1000)
        for isa in ISAS:
            plan = plan_for(found, isa, F233)
            self.assertEqual(plan.size % ISAS[isa].lanes, 0, isa)
            self.assertEqual(plan.single > 0, ISAS[isa].has_single, isa)

    def test_a_stored_plan_for_512_bits_may_lack_the_single_cost(self):
        found = self.read("version 1\nmeasured clmul/vpclmul512 X\n233,74,0 7 32 1000 0\n")
        plan = plan_for(found, "clmul/vpclmul512", F233)
        self.assertEqual((plan.window, plan.size, plan.batch), (7, 32, 1000))
        self.assertGreater(plan.single, 0)

    def test_output_has_only_the_built_isas(self):
        self.read(HEAD + "233,74,0 6 32 1000 3000\n")
        output = self.generate("plans", CURVES, self.file, "portable", "vpclmul").stdout
        self.assertEqual(output.count("static const EC2_TUNING"), 3)
        rows = output.partition("clmul_vpclmul[] = {\n")[2].splitlines()
        position = fields_of(read_curves(CURVES)).index(F233)
        self.assertEqual(rows[position].strip(), "{ 6, 32, 1000, 3000 },")

    def test_a_refused_command_leaves_the_file(self):
        self.file.write_text("version 7\n")
        tune = ["tune-plans", "--output", self.file, "--program", self.file.with_name("none")]
        for words, message in (
            (["plans", CURVES, self.file, "portable"], "version 7 is unknown"),
            (["plans", CURVES, self.file.parent, "portable"], "cannot read"),
            ([*tune, "--field", "7,1,0"], "no built-in curve has the field 7,1,0"),
            (tune, "cannot run"),
        ):
            done = self.generate(*words)
            self.assertEqual((done.returncode, done.stdout), (1, ""))
            self.assertIn(message, done.stderr)
            self.assertNotIn("Traceback", done.stderr)
        self.assertEqual(self.file.read_text(), "version 7\n")


class Choice(unittest.TestCase):
    def choice(self, m, *candidates):
        """Each candidate is a window, a size, nanoseconds an item, and MiB of scratch."""
        facts = {
            (window, size): {"window": window, "size": size, "ns": ns, "scratch_bytes": mib << 20}
            for window, size, ns, mib in candidates
        }
        return choose(Timings(facts), list(facts), m)

    def test_more_memory_has_to_pay(self):
        self.assertEqual(self.choice(233, (5, 64, 100, 1), (5, 32, 102, 1)), (5, 32))
        self.assertEqual(self.choice(233, (5, 64, 100, 1), (5, 32, 104, 1)), (5, 64))
        self.assertEqual(self.choice(233, (6, 64, 100, 1), (5, 64, 102, 1)), (5, 64))

    def test_scratch_is_bounded_on_the_smaller_fields(self):
        candidates = (8, 512, 100, 4), (8, 256, 150, 2)
        self.assertEqual(self.choice(283, *candidates), (8, 256))
        self.assertEqual(self.choice(409, *candidates), (8, 512))
        self.assertEqual(self.choice(283, (7, 512, 100, 5), (8, 512, 150, 4)), (8, 512))

    def test_a_long_refill_stands_only_if_none_is_shorter(self):
        self.assertEqual(self.choice(571, (8, 512, 50000, 1), (8, 256, 90000, 1)), (8, 256))
