# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Generates the bitsliced back end: circuits, their schedules, and the C that runs them."""
