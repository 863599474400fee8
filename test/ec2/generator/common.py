# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""What the generator's tests share. Importing it makes gf2gen importable."""

import sys
from pathlib import Path

TOP = Path(__file__).resolve().parents[3]
CURVES = TOP / "crypto" / "ec" / "ec2" / "curves.txt"
SPLITS = TOP / "crypto" / "ec" / "bitslice" / "splits"
GENERATOR = TOP / "util" / "gen_gf2_split.py"

sys.path.insert(0, str(GENERATOR.parent))
