#!/bin/sh
# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

# Usage: image.sh build
#        image.sh clients [ARGUMENT...]
#
# Builds the image, or runs tools/clients/run.py in it. See doc/docker.md for
# the variables IMAGE, BASE and ENGINE.

set -eu
cd "$(dirname "$0")/.."

image=${IMAGE:-ec2-batch}
base=${BASE:-}
engine=${ENGINE:-}
suite=trixie
scratch='' container=''

die() {
    echo "image: $*" >&2
    exit 1
}

clean_up() {
    [ -z "$container" ] || buildah rm "$container" >/dev/null
    [ -z "$scratch" ] || rm -rf --one-file-system "$scratch"
}
trap clean_up EXIT
trap 'exit 130' INT TERM

# mirror PATTERN: this machine's Debian mirror for a release whose name ends so.
mirror() {
    # shellcheck disable=SC2016 # These are apt's variables.
    apt-get indextargets --no-release-info --format '$(RELEASE) $(COMPONENT) $(REPO_URI)' |
        grep -E "^(bullseye|bookworm|trixie|forky|(old)*stable|testing)$1 main " |
        sed -n '1s/.* //p'
}

# Makes the image $base without a registry.
bootstrap() {
    command -v debootstrap >/dev/null || die "install debootstrap, or name an image in BASE."
    [ "$(id -u)" = 0 ] || die "debootstrap needs root. Or name an image in BASE."
    main=$(mirror '') security=$(mirror -security)
    [ -n "$main" ] || die "this machine's apt uses no Debian mirror. Name an image in BASE."

    scratch=$(mktemp -d)
    root=$scratch/root
    debootstrap --variant=minbase "$suite" "$root" "$main"
    [ -z "$security" ] || echo "deb $security $suite-security main" >>"$root/etc/apt/sources.list"
    rm -rf "$root"/var/cache/apt/archives/*.deb "$root"/var/cache/apt/*.bin "$root"/var/lib/apt/lists/*
    # As in Debian's own images, installing a server does not start it.
    printf '#!/bin/sh\nexit 101\n' >"$root/usr/sbin/policy-rc.d"
    chmod 755 "$root/usr/sbin/policy-rc.d"

    container=$(buildah from scratch)
    buildah add --quiet "$container" "$root" /
    buildah config --env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin "$container"
    buildah commit --quiet --rm "$container" "$base"
    container=
}

# build STAGE TAG
build() {
    set -- --target "$1" --tag "$2" ${base:+--build-arg "BASE=$base"} \
        ${revision:+--build-arg "EC2_REVISION=$revision"} .
    case $engine in
    docker) docker build "$@" ;;
    buildah) buildah bud --layers "$@" ;;
    esac
}

# The checks are mounted, not copied, so changing one rebuilds nothing.
run_clients() {
    volume=$PWD/tools:/tools:ro
    set -- python3 -Bu /tools/clients/run.py "$@"
    case $engine in
    docker) docker run --rm --volume "$volume" "$image-clients" "$@" ;;
    buildah)
        container=$(buildah from --pull-never "$image-clients")
        buildah run --volume "$volume" "$container" -- "$@"
        ;;
    esac
}

case ${1:-} in
build | clients) ;;
*) die "usage: image.sh build | clients [ARGUMENT...]" ;;
esac

if [ -z "$engine" ]; then
    if docker info >/dev/null 2>&1; then engine=docker; else engine=buildah; fi
fi
case $engine in
docker) ;;
buildah)
    command -v buildah >/dev/null || die "this needs a running Docker daemon, or buildah."
    export BUILDAH_ISOLATION="${BUILDAH_ISOLATION:-chroot}"
    if [ -z "$base" ]; then
        base=localhost/ec2-batch-base:$suite
        buildah inspect --type image "$base" >/dev/null 2>&1 || bootstrap
    fi
    ;;
*) die "ENGINE is docker or buildah, not '$engine'." ;;
esac

# Without Python here, the build finds the commit by itself.
revision=${EC2_REVISION:-}
if command -v "${PYTHON:-python3}" >/dev/null; then
    revision=$("${PYTHON:-python3}" -B tools/forktool.py revision)
fi

build image "$image"
if [ "$1" = clients ]; then
    shift
    build clients "$image-clients"
    run_clients "$@"
fi
