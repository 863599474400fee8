# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""The check that the library's includes go one way."""

import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from layering import problems


class Layering(unittest.TestCase):
    def problems(self, **files):
        """Each keyword is a file, with __ for a slash and _ for its dot."""
        with tempfile.TemporaryDirectory() as folder:
            top = Path(folder).resolve()
            for name, includes in files.items():
                path = top / ".".join(name.replace("__", "/").rsplit("_", 1))
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text("".join(f'#include "{other}"\n' for other in includes))
            return "\n".join(problems(top))

    def test_downwards(self):
        found = self.problems(
            ec2__curve__a_c=["a.h", "../field/b.h"], ec2__curve__a_h=[], ec2__field__b_h=[]
        )
        self.assertEqual(found, "")

    def test_upwards(self):
        found = self.problems(ec2__curve__a_h=[], ec2__field__b_c=["../curve/a.h"])
        self.assertIn("not below it", found)

    def test_sideways(self):
        found = self.problems(clmul__a_h=[], bitslice__b_h=["../clmul/a.h"])
        self.assertIn("not below it", found)

    def test_cycle_through_sources(self):
        found = self.problems(
            ec2__api__a_c=["b.h"], ec2__api__a_h=[], ec2__api__b_c=["a.h"], ec2__api__b_h=[]
        )
        self.assertIn("include one another", found)

    def test_openssl_in_a_lower_layer(self):
        self.assertIn("without OpenSSL", self.problems(ec2__curve__a_c=["openssl/bn.h"]))

    def test_loose_file(self):
        self.assertIn("no layer", self.problems(loose_c=[]))
