# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

name: Binary curves with enable-ec2-batch

on: [pull_request, push]

permissions:
  contents: read

jobs:
  ec2-batch:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, cc: gcc, options: '' }
          - { os: ubuntu-latest, cc: clang, options: no-asm }
          - { os: ubuntu-24.04-arm, cc: gcc, options: '' }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: config
        run: CC=${{ matrix.cc }} ./config --strict-warnings enable-ec2-batch ${{ matrix.options }}
      - name: make
        run: make -s -j4
      - name: make test
        run: make test HARNESS_JOBS=4
