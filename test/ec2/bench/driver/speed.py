# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""The quick comparison: "openssl speed" with the new method and with the legacy one."""

from __future__ import annotations

import os
import re
from pathlib import Path

from gf2gen.field import InputError

from .build import output_of

ALGORITHM, CURVE = "ecdsab233", "B-233"
PROGRAM, WRAPPER = "apps/openssl", "util/shlib_wrap.sh"


def _openssl(tree: Path, *words: str, **env: str) -> str:
    command = [tree / WRAPPER, tree / PROGRAM]
    return output_of([*command, *words], tree, OPENSSL_CONF=os.devnull, **env)


def _rates(tree: Path, seconds: int, **env: str) -> tuple[float, float]:
    settings = "".join(f"{name}={value} " for name, value in env.items())
    print(f"{settings}openssl speed -seconds {seconds} {ALGORITHM}", flush=True)
    output = _openssl(tree, "speed", "-mr", "-seconds", str(seconds), ALGORITHM, **env)
    found = re.search(r"^\+F4:\d+:\d+:([\d.]+):([\d.]+)$", output, re.MULTILINE)
    if found is None or 0 in (rates := (float(found[1]), float(found[2]))):
        raise InputError(f"openssl speed gave no rates for {ALGORITHM}:\n{output}")
    return rates


def compare(tree: Path, seconds: int) -> None:
    print(f"openssl ec2 -info -curve {CURVE}")
    print(_openssl(tree, "ec2", "-info", "-curve", CURVE))
    new = _rates(tree, seconds)
    old = _rates(tree, seconds, OPENSSL_EC2_BACKEND="legacy")
    print(f"\n{'ECDSA on ' + CURVE:16}{'legacy':>12}{'ec2-batch':>12}{'ratio':>9}")
    for name, ours, legacy in zip(("sign/s", "verify/s"), new, old):
        print(f"{name:16}{legacy:12,.0f}{ours:12,.0f}{ours / legacy:8.1f}x")
