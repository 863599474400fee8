#! /usr/bin/env perl
# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

use strict;
use warnings;

use OpenSSL::Test;
use OpenSSL::Test::Utils;

setup("test_ec2_vectors");

plan skip_all => "ec2-batch is not enabled in this build"
    if disabled("ec2-batch");
plan skip_all => "EC2_VECTORS does not name a folder of conformance vectors"
    unless $ENV{EC2_VECTORS};

plan tests => 1;

ok(run(test(["ec2/ec2_vectors_test", $ENV{EC2_VECTORS}])), "ec2_vectors_test");
