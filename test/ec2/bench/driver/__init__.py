# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Chooses jobs for ec2_bench, runs them in turns, and lays out the results."""
