#! /usr/bin/env perl
# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

use strict;
use warnings;

use OpenSSL::Test qw(:DEFAULT srctop_file);
use OpenSSL::Test::Utils;

setup("test_ec2_vectors");

plan skip_all => "ec2-batch is not enabled in this build"
    if disabled("ec2-batch");

my $program = "ec2/ec2_vectors_test";
my @files = map { srctop_file("test", "recipes", "30-test_evp_data", "evppkey_$_.txt") } qw(ecc ecdh);

plan tests => 2;

ok(run(test([$program, @files])), "the known answers of OpenSSL's own tests");
SKIP: {
    skip "EC2_VECTORS does not name a folder of conformance vectors", 1
        unless $ENV{EC2_VECTORS};
    ok(run(test([$program, $ENV{EC2_VECTORS}])), "the conformance vectors");
}
