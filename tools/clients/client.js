/*
 * Copyright 2026 The ec2-batch Authors.
 * SPDX-License-Identifier: Apache-2.0
 */


/* Node.js's side of the checks. See client.py for the arguments. */

"use strict";
const crypto = require("node:crypto");
const fs = require("node:fs");
const https = require("node:https");

function get(url, certificate, group, version) {
  const options = {
    ca: fs.readFileSync(certificate),
    ecdhCurve: group,
    maxVersion: `TLSv${version}`,
  };
  https.get(url, options, (response) => response.pipe(process.stdout));
}

function keys(keyFile, peerFile) {
  const privateKey = crypto.createPrivateKey(fs.readFileSync(keyFile));
  const publicKey = crypto.createPublicKey(fs.readFileSync(peerFile));
  const message = fs.readFileSync("message");
  if (!crypto.verify("sha256", message, publicKey, fs.readFileSync("peer.sig")))
    throw new Error("the peer's signature does not verify");
  fs.writeFileSync("own.sig", crypto.sign("sha256", message, privateKey));
  fs.writeFileSync("own.secret", crypto.diffieHellman({ privateKey, publicKey }));
}

({ get, keys })[process.argv[2]](...process.argv.slice(3));
