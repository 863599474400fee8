#!/bin/sh
# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

# Usage: test-install.sh SOURCE:PLACE...
#
# Builds the last commit from a "clone" or an "archive", installs it by "prefix"
# or "destdir", deletes the sources, and then uses what was installed.
#
# CONFIGURE_OPTIONS adds options for Configure, and INSTALL_TARGET replaces
# "install". The work is done in a new folder under TMPDIR.

set -eu
cd "$(dirname "$0")/.."
checkout=$PWD
unset EC2_BUILD_DIR EC2_REVISION LD_LIBRARY_PATH OPENSSL_CONF OPENSSL_EC2_BACKEND OPENSSL_MODULES

fail() {
    echo "test-install: $*" >&2
    exit 1
}

# Shows the command, and its output only if it fails.
quietly() {
    echo "  $*"
    "$@" >"$work/log" 2>&1 || {
        tail -n 40 "$work/log"
        fail "$1 failed."
    }
}

obtain() {
    case $1 in
    clone) quietly git clone "file://$checkout" "$work/source" ;;
    archive)
        archive=$("$checkout/tools/dist.sh" | sed -n 's/^Wrote //p')
        mkdir "$work/source"
        quietly tar -xzf "$checkout/$archive" -C "$work/source" --strip-components=1
        ;;
    esac
}

# Lists NAME@@VERSION for all that the release, without our hooks, exports in
# this configuration.
stock_symbols() {
    tar -xzOf .ec2/openssl.tar.gz --wildcards "*/util/$1.num" >stock.num
    perl -I. util/mkdef.pl --type lib --ordinals stock.num --name "$1" --OS linux |
        awk '/ \{$/ { version = $1 } /^ +[A-Za-z0-9_]+;$/ { sub(";", ""); print $1 "@@" version }'
}

# Sets top to the folder that holds bin/.
build_and_install() {
    cd "$work/source"
    case $1 in
    prefix) top=$work/root destdir='' option=--prefix=$top ;;
    destdir) top=$work/root/usr/local destdir=$work/root option= ;;
    esac
    # shellcheck disable=SC2086 # a list of words
    quietly ./Configure enable-ec2-batch ${option:+"$option"} ${CONFIGURE_OPTIONS:-}
    # PROGRAMS leaves out the test programs, which are never installed.
    quietly make PROGRAMS=apps/openssl
    quietly make PROGRAMS=apps/openssl "${INSTALL_TARGET:-install}" ${destdir:+"DESTDIR=$destdir"}

    cp demos/ec2/batch.c "$work"
    for library in libcrypto libssl; do
        (cd build && stock_symbols $library) | sort >"$work/$library.stock"
    done
    cd "$work"
    rm -rf source
}

check_symbols() {
    [ -s "$1.stock" ] || fail "cannot list the symbols of stock $1."
    missing=$(nm -D --defined-only "$lib/$1.so" | awk '{ print $3 }' | sort | comm -13 - "$1.stock")
    [ -z "$missing" ] || fail "$1 lacks: $missing"
    echo "  $1 exports all $(wc -l <"$1.stock") versioned symbols of stock"
}

use() (
    lib=$(dirname "$(find "$top" -name libcrypto.so)")
    export LD_LIBRARY_PATH="$lib" PATH="$top/bin:$PATH"
    [ -z "$destdir" ] || export OPENSSL_MODULES="$lib/ossl-modules"

    dangling=$(find root -xtype l)
    [ -z "$dangling" ] || fail "these links lead nowhere: $dangling"
    check_symbols libcrypto
    check_symbols libssl

    echo reading >message
    quietly openssl version -a
    grep -qx "ec2-batch revision: $revision" log || fail "the revision is not $revision: $(cat log)"
    quietly openssl list -providers -provider legacy
    quietly openssl ec2 -selftest -curve B-233
    quietly openssl ec2 -genkey -curve B-233 -out key.pem
    quietly openssl ec2 -sign -key key.pem message
    quietly env OPENSSL_EC2_BACKEND=legacy \
        openssl dgst -sha256 -prverify key.pem -signature message.sig message
    quietly openssl speed -seconds 1 ecdsab233
    # shellcheck disable=SC2086 # CC may be several words
    quietly ${CC:-cc} batch.c -I"$top/include" -L"$lib" -lcrypto -o batch
    quietly ./batch
    grep -qx '999 of 1000 signatures are good' log || fail "the example printed: $(cat log)"
)

[ $# -gt 0 ] || fail "name a case, such as clone:destdir."
for case; do
    case $case in
    clone:prefix | clone:destdir | archive:prefix | archive:destdir) ;;
    *) fail "'$case' is not clone or archive, a colon, and prefix or destdir." ;;
    esac
done

revision=$(git describe --tags --always)
work=
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
for case; do
    echo "$case"
    work=$(mktemp -d)
    obtain "${case%:*}"
    build_and_install "${case#*:}"
    use
    cd "$checkout"
    rm -rf "$work"
done
echo "Each installation works."
