#! /usr/bin/env perl
# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

use strict;
use warnings;

use OpenSSL::Test qw(:DEFAULT srctop_file);
use OpenSSL::Test::Utils;

setup("test_ec2_pooled");

plan skip_all => "ec2-batch is not enabled in this build"
    if disabled("ec2-batch");
plan skip_all => "only Linux has pools"
    unless config("target") =~ /^linux/;

# OpenSSL's own tests make too few calls to start a pool, so they run again here
# with the load rule off, on each back end.  These two are linked with
# ec2_pooled.c, which counts what the pools serve.
my @served = (
    ["ec2/ec2_pooled_ectest"],
    ["ec2/ec2_pooled_ecdsatest", "-test", "test_builtin_as_ec"],
);
# These have known answers that a pooled nonce would spoil, or many kinds of key.
my @others = (
    ["ecdsatest"],
    ["evp_test", "-config", srctop_file("test", "default.cnf"),
     srctop_file("test", "recipes", "30-test_evp_data", "evppkey_ecdsa_rfc6979.txt")],
    ["evp_extra_test"],
);
my @backends = qw(clmul bitslice);

plan tests => @backends * (2 * @served + @others);

local $ENV{OPENSSL_EC2_POOL} = "always";
foreach my $backend (@backends) {
    local $ENV{OPENSSL_EC2_BACKEND} = $backend;
    foreach my $command (@served) {
        my $output = join "", run(test($command), capture => 1, statusvar => \my $passed);

        ok($passed, "$command->[0] on $backend");
        SKIP: {
            skip $1, 1 if $output =~ /no pool: (.*)/;
            cmp_ok(($output =~ /pools served (\d+)/)[0], ">=", 10, "the pools served it");
        }
    }
    ok(run(test($_)), "$_->[-1] on $backend") foreach @others;
}
