# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

# Debian with ec2-batch as its system OpenSSL. See doc/docker.md.

ARG BASE=debian:trixie-slim

FROM ${BASE} AS build
RUN apt-get update && DEBIAN_FRONTEND=noninteractive \
    apt-get install -y --no-install-recommends \
        ca-certificates ccache dpkg-dev gcc libc6-dev libzstd-dev make patch \
        perl python3 zlib1g-dev
WORKDIR /src
COPY . .
# What "openssl version -a" shows. The default is the commit of a clone or an archive.
ARG EC2_REVISION
# The cache keeps OpenSSL's tarball and the objects from one build to the next.
RUN --mount=type=cache,id=ec2-batch,target=/root/.cache \
    tools/image/compile.sh /stage
RUN tools/image/package.sh /stage /ec2-batch.deb

FROM ${BASE} AS image
RUN apt-get update && DEBIAN_FRONTEND=noninteractive \
    apt-get install -y --no-install-recommends ca-certificates openssl \
    && apt-get clean && rm -rf /var/lib/apt/lists/*
# The package stays in the image, for other images to copy.
COPY --from=build /ec2-batch.deb /opt/ec2-batch.deb
# A slim base would leave the manual pages out.
RUN dpkg --path-include='/usr/share/man/*' -i /opt/ec2-batch.deb
CMD ["bash"]

# The image with Debian's own programs added, for "make test-clients".
FROM image AS clients
RUN apt-get update && DEBIAN_FRONTEND=noninteractive \
    apt-get install -y --no-install-recommends \
        binutils curl nginx nodejs openssh-client python3 python3-cryptography \
    && apt-get clean

# The last stage is the one that a plain "docker build" makes.
FROM image
