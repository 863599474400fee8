# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Check files of EC parameters, and write each curve as one word for the list command."""

from __future__ import annotations

import argparse
import base64
import binascii
import random
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from . import points
from .curves import Curve, check_curve, read_curves, to_word
from .field import MAX_DEGREE, Field, InputError

INTEGER, OCTET_STRING, OID, SEQUENCE = 0x02, 0x04, 0x06, 0x30
# Object identifiers of ANSI X9.62, as DER has them.
BINARY_FIELD = bytes.fromhex("2a8648ce3d0102")
TRINOMIAL, PENTANOMIAL = BINARY_FIELD + b"\x03\x02", BINARY_FIELD + b"\x03\x03"
PEM = re.compile(rb"-----BEGIN EC PARAMETERS-----([^-]*)-----END EC PARAMETERS-----")

MAX_FILE_SIZE = 1 << 20
MIN_DEGREE = 65  # the kernels of a built-in field are tuned for two words or more
MAX_COFACTOR_BITS = 32  # as EC2_CURVE.h has
MALFORMED = (
    "it holds no EC parameters in PEM or DER. "
    "'openssl ec -in KEY -param_out -param_enc explicit' writes those of a key"
)

Item = tuple[int, bytes]  # a tag and its contents


def _items(der: bytes) -> Iterator[Item]:
    while der:
        if len(der) < 2:
            raise InputError(MALFORMED)
        start, length = 2, der[1]
        if length >= 0x80:
            start += length - 0x80
            length = int.from_bytes(der[2:start], "big")
        if start + length > len(der):
            raise InputError(MALFORMED)
        yield der[0], der[start : start + length]
        der = der[start + length :]


def _contents(der: bytes, *tags: int) -> list[bytes]:
    """Of the first items, which must have these tags. Optional ones may follow."""
    items = list(_items(der))[: len(tags)]
    if tuple(tag for tag, _ in items) != tags:
        raise InputError(MALFORMED)
    return [contents for _, contents in items]


def _number(contents: bytes) -> int:
    return int.from_bytes(contents, "big")


def _field(der: bytes) -> Field:
    if _contents(der, OID) != [BINARY_FIELD]:
        raise InputError("the curve is not over a binary field")
    details = _contents(der, OID, SEQUENCE)[1]
    degree, basis = _contents(details, INTEGER, OID)
    if basis == TRINOMIAL:
        middle = _contents(details, INTEGER, OID, INTEGER)[2:]
    elif basis == PENTANOMIAL:
        middle = _contents(_contents(details, INTEGER, OID, SEQUENCE)[2], *[INTEGER] * 3)
    else:
        raise InputError("the field has a normal basis, and OpenSSL needs a polynomial one")
    m, *terms = map(_number, (degree, *reversed(middle)))
    if not MIN_DEGREE <= m <= MAX_DEGREE or max(terms) >= m:
        raise InputError(f"the field's degree must be from {MIN_DEGREE} to {MAX_DEGREE}")
    return Field.parse(",".join(map(str, (m, *terms, 0))))


def _generator(field: Field, a: int, b: int, octets: bytes) -> tuple[int, int]:
    size = (field.m + 7) // 8
    form, x, y = _number(octets[:1]), _number(octets[1 : 1 + size]), _number(octets[1 + size :])
    if form in (2, 3) and len(octets) == 1 + size and x >> field.m == 0:
        return x, points.decompress(field, a, b, x, form & 1)
    if form in (4, 6, 7) and len(octets) == 1 + 2 * size and (x | y) >> field.m == 0:
        return x, y
    raise InputError("the generator is not the encoding of a finite point")


def _is_prime(n: int) -> bool:
    """Miller and Rabin's test, which passes a composite n > 3 with a chance below 2^-128."""
    twos = ((n - 1) & -(n - 1)).bit_length() - 1
    for _ in range(64):
        powers = [pow(random.SystemRandom().randrange(2, n - 1), (n - 1) >> twos, n)]
        while len(powers) < twos:
            powers.append(powers[-1] ** 2 % n)
        if powers[0] != 1 and n - 1 not in powers:
            return False
    return True


def parse_curve(name: str, der: bytes) -> Curve:
    """Reads SEC 1's SpecifiedECDomain. The cofactor is worked out, whatever is declared."""
    if der[:1] == bytes([OID]):
        raise InputError(
            "it only names a curve. OpenSSL's named binary curves need no option; "
            "for any other, give explicit parameters"
        )
    tags = INTEGER, SEQUENCE, SEQUENCE, OCTET_STRING, INTEGER
    _, field_id, equation, base, order = _contents(_contents(der, SEQUENCE)[0], *tags)
    field, n = _field(field_id), _number(order)
    a, b = map(_number, _contents(equation, OCTET_STRING, OCTET_STRING))
    if (a | b) >> field.m:
        raise InputError("a and b must be elements of the field")
    if not field.m - MAX_COFACTOR_BITS + 1 < n.bit_length() <= field.m:
        raise InputError(
            f"the order must have {field.m - MAX_COFACTOR_BITS + 2} to {field.m} bits, "
            "so that the cofactor is small"
        )
    if n % 2 == 0 or not _is_prime(n):
        raise InputError("the order is not prime")
    # By Hasse's theorem, only one multiple of so large an n can be the number of points.
    h = ((1 << field.m) + 1 + n // 2) // n
    curve = Curve(name, field, a, b, *_generator(field, a, b, base), n, h)
    check_curve(curve)
    if points.multiply(field, a, n, (curve.x, curve.y)) is not None:
        raise InputError("the order is not the generator's")
    return curve


def _encodings(path: Path) -> list[bytes]:
    """Each block of parameters in a PEM file, or else the whole file."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_SIZE + 1)
    except OSError as error:
        raise InputError(f"it cannot be read: {error.strerror}") from None
    if len(data) > MAX_FILE_SIZE:
        raise InputError(f"it is longer than {MAX_FILE_SIZE} bytes")
    try:
        return [base64.b64decode(text) for text in PEM.findall(data)] or [data]
    except binascii.Error:
        raise InputError(MALFORMED) from None


def _name(path: Path, curves: Sequence[Curve]) -> str:
    """Reports and the benchmark call a curve by this. The prefix is none of OpenSSL's."""
    name = stem = "own_" + re.sub("[^A-Za-z0-9]+", "_", path.stem)[:32]
    count = 1
    while any(curve.name == name for curve in curves):
        count += 1
        name = f"{stem}_{count}"
    return name


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("curves", type=Path, help="the curve list")
    parser.add_argument("files", type=Path, nargs="+", help="EC parameters, in PEM or DER")


def run(args: argparse.Namespace) -> str:
    curves = read_curves(args.curves)
    listed = len(curves)
    for path in args.files:
        try:
            for der in _encodings(path):
                curve = parse_curve(_name(path, curves), der)
                if same := [c.name for c in curves if replace(c, name=curve.name) == curve]:
                    print(f"{path}: this curve is built in already, as {same[0]}", file=sys.stderr)
                else:
                    curves.append(curve)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
    return "".join(f"{to_word(curve)}\n" for curve in curves[listed:])
