# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""The files of --with-ec2-curve: what is read from them, and what is refused."""

import base64
import subprocess
import sys
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

from common import CURVES, GENERATOR, TOP

from gf2gen import points
from gf2gen.curves import from_word, read_curves
from gf2gen.field import Field, InputError
from gf2gen.parameters import BINARY_FIELD, PENTANOMIAL, TRINOMIAL, parse_curve

OWN = TOP / "test" / "ec2" / "method" / "k277.pem"
KNOWN = {curve.name: curve for curve in read_curves(CURVES)}


def item(tag, *parts):
    contents = b"".join(parts)
    if len(contents) < 128:
        return bytes([tag, len(contents)]) + contents
    return bytes([tag, 0x82]) + len(contents).to_bytes(2, "big") + contents


def integer(value):
    return item(2, value.to_bytes(value.bit_length() // 8 + 1, "big"))


def encode(curve, form=4, kind=BINARY_FIELD, basis=None):
    field, size = curve.field, (curve.field.m + 7) // 8
    a, b, x, y = (v.to_bytes(size, "big") for v in (curve.a, curve.b, curve.x, curve.y))
    terms = [integer(e) for e in reversed(field.exponents[1:-1])]
    if len(terms) == 1:
        shape = item(6, basis or TRINOMIAL), *terms
    else:
        shape = item(6, basis or PENTANOMIAL), item(0x30, *terms)
    if form != 4:
        form |= field.mul(curve.y, field.inv(curve.x)) & 1
    return item(
        0x30,
        integer(1),
        item(0x30, item(6, kind), item(0x30, integer(field.m), *shape)),
        item(0x30, item(4, a), item(4, b), item(3, b"\0a seed")),
        item(4, bytes([form]), x, y if form >= 4 else b""),
        integer(curve.n),
        integer(curve.h) if curve.h else b"",
    )


class Parameters(unittest.TestCase):
    def test_every_form_and_cofactor(self):
        for name in "sect113r1", "sect131r1", "c2pnb176v1":
            curve = KNOWN[name]
            for form, h in (2, 0), (4, 1), (6, curve.h):
                self.assertEqual(parse_curve(name, encode(replace(curve, h=h), form)), curve)

    def test_refusals(self):
        c = KNOWN["sect113r1"]
        x, y = points.add(c.field, c.a, (c.x, c.y), (0, c.field.sqrt(c.b)))
        wide = Field.parse("128,7,2,1,0")
        for der, message in (
            (b"", "no EC parameters"),
            (encode(c)[:-1], "no EC parameters"),
            (item(6, b"\x2b\x81\x04\x00\x1b"), "only names a curve"),
            (encode(c, kind=BINARY_FIELD[:-1] + b"\1"), "not over a binary field"),
            (encode(c, basis=BINARY_FIELD + b"\3\1"), "normal basis"),
            (encode(replace(c, field=Field((113, 10, 0)))), "reducible"),
            (encode(replace(c, field=Field((663, 257, 0)))), "from 65 to 661"),
            (encode(replace(c, field=wide, n=2**127 - 1)), "multiple of 64"),
            (encode(replace(c, a=1 << 113)), "elements of the field"),
            (encode(replace(c, b=0)), "singular"),
            (encode(replace(c, y=c.y ^ 1)), "not on the curve"),
            (encode(c, form=0), "not the encoding"),
            (encode(replace(c, n=2**61 - 1)), "cofactor is small"),
            (encode(replace(c, n=c.n + 2)), "not prime"),
            (encode(replace(c, n=2**107 - 1)), "order"),
            (encode(replace(c, x=x, y=y)), "not the generator's"),
        ):
            with self.subTest(message), self.assertRaisesRegex(InputError, message):
                parse_curve("bad", der)


class Commands(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def generate(self, *words):
        command = [sys.executable, "-B", GENERATOR, *words]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def test_from_files_to_the_list(self):
        c = KNOWN["sect113r1"]
        x, y = points.multiply(c.field, c.a, 7, (c.x, c.y))
        der, pem = self.folder / "k277.der", self.folder / "as saved; $HOME.pem"
        der.write_bytes(encode(replace(c, x=x, y=y)))
        pem.write_bytes(
            b"\xef\xbb\xbfA note\r\n-----BEGIN EC PARAMETERS-----\r\n"
            + base64.encodebytes(encode(c)).replace(b"\n", b"\r\n")
            + b"-----END EC PARAMETERS-----"
        )
        done = self.generate("parameters", CURVES, OWN, der, pem)
        self.assertIn("built in already, as sect113r1", done.stderr)
        own, other = map(from_word, done.stdout.split())
        self.assertEqual((own.name, str(own.field), own.h), ("own_k277", "277,12,6,3,0", 4))
        self.assertEqual(other, replace(c, name="own_k277_2", x=x, y=y))

        listing = self.folder / "list.txt"
        listing.write_text(self.generate("list", CURVES, *done.stdout.split()).stdout)
        self.assertEqual(read_curves(listing), [*KNOWN.values(), own, other])

    def test_message_names_the_file(self):
        for path in self.folder / "none", self.folder, CURVES:
            done = self.generate("parameters", CURVES, OWN, path)
            self.assertEqual((done.returncode, done.stdout), (1, ""))
            self.assertRegex(done.stderr, rf"\A[^\n]*{path.name}: it [^\n]*\n\Z")
