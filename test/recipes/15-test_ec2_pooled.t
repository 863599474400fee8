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

# OpenSSL's own tests make too few calls to start a pool, so they run again here
# with the load rule off, on each back end.
my @commands = (
    ["ectest"],
    ["ecdsatest"],
    ["ec_internal_test"],
    ["evp_extra_test"],
    ["evp_pkey_dparams_test"],
    map {
        ["evp_test", "-config", srctop_file("test", "default.cnf"),
         srctop_file("test", "recipes", "30-test_evp_data", "evppkey_$_.txt")]
    } qw(ecc ecdh ecdsa ecdsa_rfc6979 ecdsa_sigalg),
);
my @backends = qw(clmul bitslice);

plan tests => @backends * @commands;

local $ENV{OPENSSL_EC2_POOL} = "always";
foreach my $backend (@backends) {
    local $ENV{OPENSSL_EC2_BACKEND} = $backend;
    ok(run(test($_)), "$_->[-1] on $backend") foreach @commands;
}
