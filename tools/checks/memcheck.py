# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Runs a program under Valgrind, and tells our leaks from OpenSSL's own.

Nothing is suppressed. A report is ours if it arises in one of our files, or in
a function that one of them calls, unless that function is on the boundary.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from .layers import WORK, run_on

# Stock code to which the method hands a secret on purpose; see doc/security.md.
BOUNDARY = {
    "ossl_ec_key_simple_generate_key",
    "ec_generate_key",
    "BN_priv_rand_range_ex",
    "bnrand_range",
    "ossl_bn_gen_dsa_nonce_fixed_top",
    "ossl_ecdsa_simple_sign_sig",
    "ossl_ec_simple_inverse_mod_ord",
}


@dataclass
class Findings:
    ours: list[list[str]] = field(default_factory=list)  # stacks, innermost first
    # For each function by which stock code was entered, those that leak below it.
    stock: dict[str, set[str]] = field(default_factory=dict)

    def describe_ours(self) -> str:
        return "\n".join("  " + "\n      ".join(stack[:8]) for stack in self.ours[:20])


def _owner(frame: ElementTree.Element) -> str:
    path = Path(frame.findtext("dir", ""), frame.findtext("file", ""))
    if "test/ec2" in path.as_posix():
        return "test"
    folders = {"ec2", "clmul", "bitslice", WORK.name}
    glue = path.name.startswith("ec2_") and path.name not in ("ec2_smpl.c", "ec2_oct.c")
    return "library" if glue or folders.intersection(path.parts[-4:-1]) else "stock"


def _place(frame: ElementTree.Element) -> str:
    where = (
        f" ({frame.findtext('file')}:{frame.findtext('line')})" if frame.findtext("file") else ""
    )
    return frame.findtext("fn", "?") + where


def _judge(frames: list[ElementTree.Element], findings: Findings) -> None:
    owners = [_owner(frame) for frame in frames]
    names = [frame.findtext("fn", "?").partition(".")[0] for frame in frames]
    caller = next((i for i, owner in enumerate(owners) if owner != "stock"), None)
    if caller is None:
        return  # the start-up of a static C library
    if caller > 0 and (owners[caller] == "test" or names[caller - 1] in BOUNDARY):
        findings.stock.setdefault(names[caller - 1], set()).add(names[0])
    else:
        findings.ours.append([_place(frame) for frame in frames])


def memcheck(program: Path, arguments: Sequence[str], isas: Sequence[str]) -> Findings:
    log = program.with_suffix(".xml")
    options = "--xml=yes", f"--xml-file={log}", "--error-limit=no", "--num-callers=100"
    run_on(isas, ["valgrind", *options, program, *arguments])
    findings = Findings()
    for error in ElementTree.parse(log).iterfind("error"):
        if not error.findtext("kind", "").startswith("Leak_"):
            _judge(error.findall("stack[1]/frame"), findings)
    return findings
