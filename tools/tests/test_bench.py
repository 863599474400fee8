# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""The benchmark's driver, on a stand-in for ec2_bench whose times are known."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from support import ROOT

# Legacy takes 400 us, a pool 4, a batch 5, any other call 16, and the prime curves 20.
STAND_IN = """
import json, sys
if sys.argv[1] == "info":
    lines = [{"version": "3.5.0"}]
    lines += [{"isa": isa} for isa in ("clmul/portable", "clmul/vpclmul", "bitslice/avx2")]
    lines += [
        {"curve": "sect233r1", "label": "B-233", "builtin": "sect233r1"},
        {"curve": "alias", "label": "alias", "builtin": "sect233r1"},
    ]
else:
    lines = []
    for job in sys.argv[3:]:
        rules = {"legacy": 400, "P-256": 20, "25519": 20, "pool=": 4, "batch-": 5, "": 16}
        ns = 1000 * next(us for word, us in rules.items() if word in job)
        line = {"isa": "clmul/vpclmul", "lanes": 2, "split": "4-4-G15", "cycle_ns": 0.25}
        line["pooled"] = int("pool=" in job and "bitslice" not in job)
        line.update({f"{k}ns": ns for k in ("", "first_", "median_", "worst_", "late_worst_")})
        line.update({f"{k}_bytes": 2048 for k in ("entry", "scratch", "light")})
        line.update(cores=2, early_resident_bytes=4096, late_resident_bytes=5120)
        line.update(first_worst_ratio=1.1, first_worst_calls=300, worst_ratio=1.05, worst_calls=200)
        line.update(resident_bytes=10_240_000)
        lines.append(line)
for line in lines:
    print(json.dumps(line))
"""


class BenchTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.program = self.folder / "ec2_bench"
        self.program.write_text(f"#!{sys.executable} -S\n{STAND_IN}")
        self.program.chmod(0o755)

    def tool(self, *words):
        return subprocess.run(
            [sys.executable, "-B", ROOT / "test/ec2/bench/bench.py", *words],
            capture_output=True,
            encoding="utf-8",
            env={**os.environ, "EC2_BUILD_DIR": str(self.folder / "build")},
            check=False,
        )

    def bench(self, *words):
        common = ["--program", self.program, "--output", self.folder, "--sweeps=1"]
        return self.tool("bench", *common, "--curves=SECT233R1,alias dstu257", *words)

    def rows(self, title):
        text = (self.folder / "bench.md").read_text(encoding="utf-8")
        table = text.partition(f"### {title}\n")[2].partition("###")[0]
        lines = [line for line in table.splitlines() if line.startswith("|")]
        return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines[2:]]

    def assert_refused(self, done, message):
        self.assertEqual(done.returncode, 1)
        self.assertIn(message, done.stderr)
        self.assertNotIn("Traceback", done.stderr)

    def test_every_section(self):
        done = self.bench()
        self.assertEqual(done.returncode, 0, done.stderr)
        single, pool = "16.0 (25×)", "4.00 (100×)"
        signing = self.rows("Signing")
        self.assertEqual([row[0] for row in signing], ["B-233", "P-256", "Ed25519"])
        self.assertEqual(
            signing[0][1:], ["400", single, pool, pool, pool + "†", single, pool, "5.00"]
        )
        self.assertEqual(self.rows("ECDH")[0], ["B-233", "400", single, single, "0.80"])
        self.assertEqual(self.rows("The batch API")[0][2:], ["5.00 (80×)"] * 5)
        self.assertEqual(self.rows("Field multiplication")[0][:3], ["233,74,0", "84", "64,000"])
        # Two levels of Karatsuba on four words make nine products.
        self.assertEqual(self.rows("Distance from the CPU's limit")[0][2], "9")

        self.assertEqual(self.rows("Memory over a long run")[0][2:], ["100.0%", "4", "5"])
        self.assertEqual(self.rows("Bursts")[0][2:], ["1.10× at 300", "1.05× at 200"])
        self.assertEqual(self.rows("Memory of many threads")[0][2:], ["10", "2"])

        self.assertIn(
            "250 (100×)", ElementTree.parse(self.folder / "bench.svg").getroot().itertext()
        )

    def test_replay(self):
        first = self.bench("--sections=EVP", "--operations=sign")
        self.assertEqual(self.rows("Verification with a new key"), [])
        self.program.unlink()
        saved = self.folder / "bench.json"
        self.assertEqual(self.bench("--replay", saved).stdout, first.stdout)

        data = json.loads(saved.read_text())
        for text, message in (
            ("{", "not a whole bench.json"),
            (json.dumps({**data, "jobs": {}}), "not a whole bench.json"),
            (json.dumps({**data, "format": 2}), "has format 2"),
        ):
            saved.write_text(text)
            self.assert_refused(self.bench("--replay", saved), message)

    def test_no_chart_of_another_run_remains(self):
        self.bench("--sections=evp")
        self.assertTrue((self.folder / "bench.svg").exists())
        self.bench("--sections=custom")
        self.assertFalse((self.folder / "bench.svg").exists())

    def test_bad_choices(self):
        self.assert_refused(self.bench("--curves=P-999"), "P-999 is not among the curves")
        self.assert_refused(self.bench("--sections=all"), "all is not among the sections")
        self.assert_refused(self.bench("--curves=dstu257", "--sections=evp"), "measure nothing")
        self.program.write_text("#!/bin/sh\necho broken >&2; exit 1\n")
        self.assert_refused(self.bench(), "broken")

    def test_unconfigured_tree(self):
        for command in ("speed", "bench"):
            self.assert_refused(self.tool(command), "Run ./Configure enable-ec2-batch")
        self.assertFalse((self.folder / "build").exists())
