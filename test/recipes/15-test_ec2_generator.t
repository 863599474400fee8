#! /usr/bin/env perl
# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

use strict;
use warnings;

use OpenSSL::Test qw(:DEFAULT srctop_dir);
use OpenSSL::Test::Utils;

setup("test_ec2_generator");

plan skip_all => "ec2-batch is not enabled in this build"
    if disabled("ec2-batch");

my $folder = srctop_dir("test", "ec2", "generator");
opendir my $listing, $folder or die "cannot read $folder: $!";
my @modules = sort grep { /^test_.*\.py$/ } readdir $listing;
closedir $listing;

plan tests => scalar @modules;

# Not run(cmd(...)), which would give Python the target's libraries and emulator.
foreach my $module (@modules) {
    is(system(config("ec2_python"), "-B", "-m", "unittest", "discover",
              "-s", $folder, "-p", $module),
       0, $module);
}
