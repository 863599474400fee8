# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""The bitsliced back end's generator. doc/generator.md lists its stages."""
