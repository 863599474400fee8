# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Measures nginx's full handshakes per second of its own CPU time."""

from __future__ import annotations

import os
import re
from pathlib import Path

from peers import HOST, Failure, Library, Suite, nginx, ours, stock

ROUNDS = 3
SECONDS = 3
SUITES = [Suite("1.2", curve, curve) for curve in ("sect283k1", "prime256v1")]

# s_time has no option for groups.
CLIENT_CONFIG = """\
openssl_conf = init
[init]
ssl_conf = ssl
[ssl]
system_default = defaults
[defaults]
Groups = {group}
"""


def cpu_seconds(process: int) -> float:
    """User and system time."""
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def rate(library: Library, suite: Suite) -> float:
    """One client connects again and again. It is the same client for either server."""
    config = Path("client.cnf").absolute()
    config.write_text(CLIENT_CONFIG.format(group=suite.group))
    with nginx(library, suite) as (port, process):
        before = cpu_seconds(process)
        command = f"openssl s_time -tls1_2 -new -time {SECONDS} -connect {HOST}:{port}"
        output = ours.run(*command.split(), OPENSSL_CONF=str(config))
        spent = cpu_seconds(process) - before
    count = re.search(r"(\d+) connections in \d+ real seconds", output)
    if not count or not spent:
        raise Failure(f"s_time made too few handshakes:\n{output}")
    return int(count[1]) / spent


def measure() -> None:
    print(f"  per CPU second of nginx, best (and worst) of {ROUNDS} alternating rounds")
    for suite in SUITES:
        rounds = [(rate(stock, suite), rate(ours, suite)) for _ in range(ROUNDS)]
        old, new = zip(*rounds)
        print(
            f"  {suite}: stock {max(old):.0f} ({min(old):.0f}),"
            f" ec2-batch {max(new):.0f} ({min(new):.0f}), {max(new) / max(old):.2f} times"
        )
