// Copyright 2026 The ec2-batch Authors.
// SPDX-License-Identifier: Apache-2.0

// Uses the loadable module from Node.js.  The ECDH class calls OpenSSL's old
// functions, which no provider serves, so it gives the host's own result.

"use strict";

const assert = require("node:assert");
const crypto = require("node:crypto");

const message = Buffer.from("message");

assert.match(require("node:fs").readFileSync("/proc/self/maps", "utf8"), /\/ec2\.so$/m);

for (const namedCurve of ["sect233r1", "sect283k1", "sect571r1", "prime256v1"]) {
  const { publicKey, privateKey } = crypto.generateKeyPairSync("ec", { namedCurve });
  const pem = privateKey.export({ type: "pkcs8", format: "pem", cipher: "aes-128-cbc", passphrase: "word" });
  const key = crypto.createPrivateKey({ key: pem, passphrase: "word" });
  assert(key.equals(privateKey));
  assert.equal(key.asymmetricKeyDetails.namedCurve, namedCurve);

  for (const dsaEncoding of ["der", "ieee-p1363"]) {
    const signature = crypto.sign("sha256", message, { key, dsaEncoding });
    assert(crypto.verify("sha256", message, { key: publicKey, dsaEncoding }, signature));
    assert(!crypto.verify("sha256", Buffer.from("other"), { key: publicKey, dsaEncoding }, signature));
  }

  const stock = crypto.createECDH(namedCurve);
  const size = stock.generateKeys().length;
  const ours = publicKey.export({ type: "spki", format: "der" });
  const theirs = Buffer.concat([ours.subarray(0, -size), stock.getPublicKey()]);
  const peer = crypto.createPublicKey({ key: theirs, type: "spki", format: "der" });
  assert.deepEqual(
    crypto.diffieHellman({ privateKey: key, publicKey: peer }),
    stock.computeSecret(ours.subarray(-size)),
  );
}
