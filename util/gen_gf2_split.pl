#! /usr/bin/env perl
# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

# GENERATE in a build.info can only run Perl, so this passes its arguments on
# to gen_gf2_split.py, under the Python that Configure found.

use strict;
use warnings;

use File::Spec::Functions qw(catfile);
use FindBin;

my $python = $ENV{PYTHON} || 'python3';
if (-f 'configdata.pm') {
    require './configdata.pm';
    no warnings 'once';
    $python = $configdata::config{ec2_python} // $python;
}

# -B keeps __pycache__ out of the source tree.
exec { $python } $python, '-B', catfile($FindBin::Bin, 'gen_gf2_split.py'), @ARGV
    or die "$0: cannot run $python: $!\n";
