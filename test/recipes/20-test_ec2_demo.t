#! /usr/bin/env perl
# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

# Installs the library under this test's folder, and builds the example against
# that copy alone, as a user would.

use strict;
use warnings;

use Cwd qw(getcwd);
use File::Basename qw(dirname);
use File::Find qw(find);
use File::Path qw(remove_tree);
use OpenSSL::Test qw(:DEFAULT bldtop_dir srctop_file);
use OpenSSL::Test::Utils;

setup("test_ec2_demo");

plan skip_all => "ec2-batch is not enabled in this build"
    if disabled("ec2-batch");
plan skip_all => "the example is not cross-compiled"
    if config("CROSS_COMPILE") || $ENV{EXE_SHELL};
plan skip_all => "pkg-config is not installed"
    if system("pkg-config --version >/dev/null 2>&1") != 0;

plan tests => 4;

my $root = getcwd() . "/root";
delete local @ENV{qw(MAKEFLAGS MFLAGS MAKELEVEL PKG_CONFIG_PATH)};
{
    local @ENV{qw(TREE ROOT)} = (bldtop_dir(), $root);
    is(system('${MAKE:-make} -C "$TREE" install_dev DESTDIR="$ROOT" >install.log 2>&1'),
       0, "install the library");
}

my $pc_dir = "";
find(sub { $pc_dir = $File::Find::dir if $_ eq "libcrypto.pc" }, "root");
local $ENV{PKG_CONFIG_LIBDIR} = $pc_dir;
local $ENV{PKG_CONFIG_SYSROOT_DIR} = "./root";
local $ENV{PKG_CONFIG_ALLOW_SYSTEM_CFLAGS} = local $ENV{PKG_CONFIG_ALLOW_SYSTEM_LIBS} = 1;
local $ENV{LD_LIBRARY_PATH} = local $ENV{DYLD_LIBRARY_PATH} = dirname($pc_dir);
local $ENV{SOURCE} = srctop_file("demos", "ec2", "batch.c");

# A library for another word size, or with a sanitizer, needs the same of its user.
my @flags = grep { /^-(m32|m64|fsanitize|-coverage)/ }
    map { split " " } @{config("CFLAGS")}, @{config("cflags")};
my $static = disabled("shared") ? "--static" : "";
is(system(config("CC") . " @flags -Wall -Wextra -Werror \"\$SOURCE\" -o batch"
          . " \$(pkg-config $static --cflags --libs libcrypto)"), 0, "build the example");

is(scalar `./batch`, "meter 42: bad signature\n999 of 1000 signatures are good\n",
   "it finds the one altered reading");
is($?, 0, "and succeeds");

remove_tree($root);
