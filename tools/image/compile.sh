#!/bin/sh
# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

# Usage: compile.sh STAGE
#
# Builds with the paths, features and hardening of Debian's own library, and
# installs under STAGE. The Dockerfile runs this.

set -eu
stage=$1

# The build context holds too little of a clone for git, but enough to name its commit.
if [ -z "${EC2_REVISION:-}" ] && [ -f .git/HEAD ]; then
    head=$(sed 's/^ref: //' .git/HEAD)
    case $head in
    refs/*) head=$(cat ".git/$head" 2>/dev/null || grep -s " $head\$" .git/packed-refs || true) ;;
    esac
    EC2_REVISION=$(echo "$head" | cut -c1-7)
    export EC2_REVISION
fi

# OpenSSL's default is -O3, which the field arithmetic is tuned with.
export DEB_BUILD_MAINT_OPTIONS='hardening=+all future=+lfs'
export DEB_CFLAGS_MAINT_STRIP='-g -O2'
export DEB_CFLAGS_MAINT_APPEND='-O3 -Wall -Wa,--noexecstack -fzero-call-used-regs=used-gpr'
eval "$(dpkg-buildflags --export=sh)"

set -- --prefix=/usr --openssldir=/usr/lib/ssl \
    --libdir="lib/$(dpkg-architecture -q DEB_HOST_MULTIARCH)" \
    enable-ktls enable-rfc3779 enable-tfo enable-unit-test enable-zlib enable-zstd \
    no-capieng no-idea no-mdc2 no-rc5 no-rdrand no-ssl3 no-ssl3-method
case $(dpkg --print-architecture) in
amd64 | arm64 | ppc64el | riscv64) set -- "$@" enable-ec_nistp_64_gcc_128 ;;
esac

# Debian's FIPS provider is a package of its own, so there is no enable-fips.
CC='ccache gcc' ./Configure enable-ec2-batch no-tests "$@"
make -s -j"$(nproc)" build_sw
make -s install_sw DESTDIR="$stage" >/dev/null

# pages SECTION: our own manual pages, as OpenSSL's Makefile names them. Debian has the others.
pages() {
    find doc -path "doc/man$1/*.pod*" | sed "s|^doc/|doc/man/|; s|\.pod.*|.$1|" | tr '\n' ' '
}
make -s install_man_docs DESTDIR="$stage" MANSUFFIX=ssl MANDOCS1="$(pages 1)" \
    MANDOCS3="$(pages 3)" MANDOCS5="$(pages 5)" MANDOCS7="$(pages 7)" >/dev/null
