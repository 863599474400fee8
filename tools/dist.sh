#!/bin/sh
# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

# Packs the last commit into dist/. Like a clone, the archive holds no OpenSSL.

set -eu
cd "$(dirname "$0")/.."

if ! git ls-files --error-unmatch Configure >/dev/null 2>&1; then
    echo "dist: this needs git, and a git checkout of ec2-batch." >&2
    exit 1
fi
if [ -n "$(git status --porcelain)" ]; then
    echo "dist: warning: changes that are not committed are left out." >&2
fi

name=ec2-batch-$(git describe --tags --always | tr / -)
mkdir -p dist
trap 'rm -f dist/.partial' EXIT
git -c tar.umask=022 archive --format=tar.gz --prefix="$name/" -o dist/.partial HEAD
mv dist/.partial "dist/$name.tar.gz"
echo "Wrote dist/$name.tar.gz"
