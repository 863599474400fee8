# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""The stages of the GF(2^m) code generator; gen_gf2_split.py is its command."""
