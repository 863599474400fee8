#! /usr/bin/env perl
# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

use strict;
use warnings;

use OpenSSL::Test;
use OpenSSL::Test::Utils;

setup("test_ec2_key_tables");

plan skip_all => "ec2-batch is not enabled in this build"
    if disabled("ec2-batch");
plan skip_all => "the test watches the allocator of Linux"
    unless config("target") =~ /^linux/;

plan tests => 1;

ok(run(test(["ec2/ec2_key_tables_test"])), "tables of public keys in steady use");
