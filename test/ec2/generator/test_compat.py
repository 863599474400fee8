# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""The splits, plans and curves that release 057e8c9 wrote are still read whole."""

import subprocess
import sys
import unittest

from common import CURVES, GENERATOR, TOP

from gf2gen.bitslice.splits import read_splits
from gf2gen.curves import read_curves
from gf2gen.plans import read_plans

OLD = TOP / "test" / "recipes" / "20-test_ec2_compat_data"
CPU = "AMD EPYC, cpu family 25, model 1"


class OldFiles(unittest.TestCase):
    def generate(self, *words):
        command = [sys.executable, "-B", GENERATOR, *words]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def test_curves(self):
        old = read_curves(OLD / "curves.txt")
        self.assertEqual([curve.name for curve in old], ["sect113r1", "curve2251", "gls254"])
        for curve in old:
            self.assertIn(curve, read_curves(CURVES))
        self.assertIn("gls254", self.generate("curves", OLD / "curves.txt"))

    def test_splits(self):
        for isa, cpu, ranking in (
            ("avx2", CPU, [("4-G29", 14.4), ("3-2-G20", 14.8), ("3-4-G10", 15.2)]),
            ("neon", None, [("4-2-G15", None)]),
        ):
            splits = read_splits(OLD / f"{isa}.txt")
            self.assertEqual(splits.cpu, cpu)
            self.assertEqual([field.m for field in splits.rankings], [113, 251, 254])
            first = next(iter(splits.rankings.values()))
            self.assertEqual([(str(entry.strategy), entry.cycles) for entry in first], ranking)
            files = "--curves", OLD / "curves.txt", "--splits", OLD / f"{isa}.txt"
            self.assertIn(f'"{ranking[0][0]}"', self.generate("bitslice", "--isa", isa, *files))

    def test_plans(self):
        plans = read_plans(OLD / "plans.txt")
        self.assertEqual(len(plans), 6 * 3)
        for key, numbers in (
            (("clmul/portable", "113,9,0"), (6, 64, 17712, 41177)),
            (("clmul/vpclmul", "254,7,2,1,0"), (6, 128, 8073, 20773)),
            (("bitslice/avx2", "251,7,4,2,0"), (8, 512, 13835, 0)),
        ):
            plan = plans[key]
            self.assertEqual((plan.window, plan.size, plan.batch, plan.single), numbers)
            self.assertEqual(plan.cpu, CPU)
        files = OLD / "curves.txt", OLD / "plans.txt"
        self.assertIn("13835", self.generate("plans", *files, "portable", "avx2"))
