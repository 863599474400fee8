# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Keeps ec2-batch as an overlay on a pinned OpenSSL. None of this goes upstream."""
