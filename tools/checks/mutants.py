# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Shows that the sweep reaches each exceptional case, by taking out the care for it."""

from __future__ import annotations

from typing import NamedTuple

from fork.common import Failure, say

from .curve_lists import SMALL_TOYS
from .exhaustive import QUICK_PAIRS, toy_build
from .layers import EC, PORTABLE, attempt


class Mutant(NamedTuple):
    case: str
    file: str  # in crypto/ec/ec2
    old: str
    new: str = ""


MUTANTS = (
    Mutant(
        "a batch comb ends in a doubling", "affine.c", "ec2_select(w, slope, same_x, y, slope);"
    ),
    Mutant("a batch comb ends in opposite points", "affine.c", " | (same_x[i] & ~same_y[i])"),
    Mutant("the point of order 2 is doubled", "affine.c", "vertical[i] | "),
    Mutant("infinity is added", "affine.c", "ec2_select(w, x, q->infinity, p->x, x);"),
    Mutant(
        "a zero meets a shared inversion",
        "work.c",
        "ossl_ec2_avoid_zero(w, r, zero);",
        "ec2_is_zero(w, zero, r);",
    ),
    Mutant(
        "a single comb ends in a doubling",
        "comb.c",
        "(i + 1) * table->window < (size_t)w->curve->n.bits",
        "1",
    ),
    Mutant(
        "lambda points are equal", "lambda.c", "ossl_ec2_lambda_select(w, sum, mask, twice, sum);"
    ),
    Mutant(
        "a partial sum is infinity",
        "lambda.c",
        "ossl_ec2_lambda_select(w, p, mask, q, sum);",
        "ec2_copy(w, p, sum, 3);",
    ),
    Mutant(
        "a ladder ends in -p", "ladder.c", "ec2_select(w, result.x, opposite, l->p.x, result.x);"
    ),
    Mutant("a blind is zero", "mul.c", "ossl_ec2_avoid_zero(w, r, zero);"),
    Mutant("a factor is outside the subgroup", "mul.c", "ossl_ec2_in_subgroup(e, p)", "1"),
    Mutant("a tau-adic sum needs a complete addition", "tau.c", "4 * j + 5 < bits", "1"),
    Mutant(
        "a tau-adic sum takes an incomplete addition",
        "tau.c",
        "ossl_ec2_lambda_add(w, sum, sum, term);\n        else",
        ";\n        else",
    ),
    Mutant("regular recoding takes a second round", "tau.c", "(i + 1) % (ROUND / 4) == 0", "0"),
    Mutant("NAF recoding takes a second round", "tau.c", "(i + 1) % ROUND == 0", "0"),
    Mutant(
        "GLS254 ends in a doubling", "gls254.c", "ossl_ec2_lambda_select(w, sum, &zero, term, sum);"
    ),
    Mutant("halving finds the wrong root first", "halve.c", "lambda[0] ^= trace;"),
    Mutant("halving's digits carry out", "halve.c", "(int8_t)carry;", "0;"),
    Mutant("a point can be halved only once", "point.c", "if (curve->h == 4)", "if (0)"),
    Mutant("x = 0 is decompressed", "point.c", "ec2_select(w, y, order_2,", "(void)(w, y, 0,"),
    Mutant("a key is outside the subgroup", "verify.c", "ossl_ec2_in_subgroup(e, q)", "1"),
    Mutant(
        "verification meets an exceptional sum",
        "verify.c",
        "ossl_ec2_first_is_zero(w, EC2_Z(w, sum)) != 0",
        "0",
    ),
    Mutant("a signature's x is above n", "verify.c", "if (carry != 0)", "if (1)"),
)


def check(seed: str) -> None:
    build = toy_build(SMALL_TOYS)
    isas = [isa for isa in build.isas if isa.startswith("clmul/") and isa not in PORTABLE]
    survivors = []
    for number, mutant in enumerate(MUTANTS):
        source = (EC / "ec2" / mutant.file).read_text()
        if source.count(mutant.old) != 1:
            raise Failure(f"{mutant.file} has changed: update '{mutant.case}' in {__file__}")
        path = build.folder / f"mutant-{number}/ec2" / mutant.file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source.replace(mutant.old, mutant.new))
        build.extra[mutant.file] = ["-w"]
        output = attempt([build.sweep(path), str(QUICK_PAIRS), seed, *(isas or PORTABLE)]).stdout
        if "wrong result" in output:
            say(f"{mutant.case}\n    {output.splitlines()[-1]}")
        else:
            survivors.append(mutant.case)
    if survivors:
        raise Failure("no wrong result shows that " + "; nor that ".join(survivors))
