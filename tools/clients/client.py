# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Python's side of the checks. client.js takes the same arguments.

get URL CERTIFICATE GROUP VERSION   print the page
keys KEY PEER                       verify peer.sig, and write own.sig and own.secret
"""

from __future__ import annotations

import importlib
import ssl
import sys
import urllib.request
from pathlib import Path


def get(url: str, certificate: str, group: str, version: str) -> None:
    context = ssl.create_default_context(cafile=certificate)
    context.maximum_version = ssl.TLSVersion[f"TLSv{version.replace('.', '_')}"]
    context.set_ecdh_curve(group)
    with urllib.request.urlopen(url, context=context) as response:
        print(response.read().decode())


def keys(key_file: str, peer_file: str) -> None:
    # Only the image has this package, so the linters cannot follow an import statement.
    ec, hashes, serialization = (
        importlib.import_module(f"cryptography.hazmat.primitives.{name}")
        for name in ("asymmetric.ec", "hashes", "serialization")
    )
    key = serialization.load_pem_private_key(Path(key_file).read_bytes(), None)
    peer = serialization.load_pem_public_key(Path(peer_file).read_bytes())
    message, ecdsa = Path("message").read_bytes(), ec.ECDSA(hashes.SHA256())
    peer.verify(Path("peer.sig").read_bytes(), message, ecdsa)
    Path("own.sig").write_bytes(key.sign(message, ecdsa))
    Path("own.secret").write_bytes(key.exchange(ec.ECDH(), peer))


if __name__ == "__main__":
    if sys.argv[1] == "get":
        get(*sys.argv[2:])
    else:
        keys(*sys.argv[2:])
