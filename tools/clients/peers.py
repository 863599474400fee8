# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Runs programs in the image, on our library or on Debian's, and proves which."""

from __future__ import annotations

import os
import re
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

HOST = "127.0.0.1"
STOCK = Path("/usr/lib/ec2-batch/stock")
GREETING = "hello from nginx"


class Failure(Exception):
    """A check did not hold."""


def expect(condition: object, problem: str) -> None:
    if not condition:
        raise Failure(problem)


@dataclass(frozen=True)
class Library:
    """One of the image's two libcryptos. A program that loads the other fails the check."""

    name: str
    is_ours: bool

    def run(self, *command: str, stdin: str = "", **variables: str) -> str:
        """Returns the standard output."""
        result = subprocess.run(
            self._words(command),
            env={**self._environment(), **variables},
            input=stdin,
            capture_output=True,
            text=True,
            timeout=120,
        )
        errors = _without_loader(result.stderr)
        expect(result.returncode == 0, f"{' '.join(command)} failed:\n{result.stdout}{errors}")
        self._check_loaded(command[0], result.stderr)
        return result.stdout

    @contextmanager
    def serve(self, port: int, *command: str) -> Iterator[int]:
        """Yields the server's process id, once it listens."""
        log = Path(f"server-{port}.log")
        with log.open("w") as output:
            server = subprocess.Popen(
                self._words(command), env=self._environment(), stdout=output, stderr=output
            )
        try:
            deadline = time.monotonic() + 60
            while not _listens(port):
                is_starting = server.poll() is None and time.monotonic() < deadline
                expect(
                    is_starting, f"{command[0]} did not start:\n{_without_loader(log.read_text())}"
                )
                time.sleep(0.05)
            self._check_loaded(command[0], log.read_text())
            yield server.pid
        finally:
            server.kill()
            server.wait()

    def _words(self, command: tuple[str, ...]) -> list[str]:
        is_diverted = command[0] == "openssl" and not self.is_ours and STOCK.exists()
        return [str(STOCK / "openssl") if is_diverted else command[0], *command[1:]]

    def _environment(self) -> dict[str, str]:
        # Nothing is inherited: SSL_CERT_FILE would hide a wrong OPENSSLDIR.
        variables = {"PATH": os.environ["PATH"], "LD_DEBUG": "libs"}
        return variables if self.is_ours else {**variables, "LD_LIBRARY_PATH": str(STOCK)}

    def _check_loaded(self, program: str, loader_log: str) -> None:
        paths = set(re.findall(r"calling init: (\S+/lib(?:crypto|ssl)\.so\.3)$", loader_log, re.M))
        folders = {Path(path).parent for path in paths}
        expect(len(folders) == 1, f"{program} loaded {paths or 'no OpenSSL'}")
        has_our_code = b"OSSL_EC2_batch_sign" in (folders.pop() / "libcrypto.so.3").read_bytes()
        expect(has_our_code == self.is_ours, f"{program} loaded {paths}, which is not {self.name}")


ours = Library("ec2-batch", is_ours=True)
stock = Library("stock", is_ours=False)


@dataclass(frozen=True)
class Suite:
    """All that a peer offers, so that a handshake can succeed in no other way."""

    version: str
    group: str
    key: str  # a curve, or RSA

    def __str__(self) -> str:
        return f"TLS {self.version}, {self.group}, {self.key} certificate"

    def options(self) -> list[str]:
        """For s_client and s_server."""
        return [f"-tls{self.version.replace('.', '_')}", "-groups", self.group]

    def certificate(self) -> str:
        """The file with a self-signed certificate and its key, made by stock."""
        path = Path(f"{self.key}.pem").absolute()
        if not path.exists():
            key = "rsa:2048" if self.key == "RSA" else f"ec -pkeyopt group:{self.key}"
            request = f"req -x509 -noenc -newkey {key} -subj /CN=test -keyout - -addext"
            path.write_text(stock.run("openssl", *request.split(), f"subjectAltName=IP:{HOST}"))
        return str(path)


@contextmanager
def stock_server(suite: Suite) -> Iterator[int]:
    """Yields the port. The server answers with a page that names s_server."""
    port = _free_port()
    options = ["-www", "-accept", f"{HOST}:{port}", "-cert", suite.certificate(), *suite.options()]
    with stock.serve(port, "openssl", "s_server", *options):
        yield port


@contextmanager
def nginx(library: Library, suite: Suite) -> Iterator[tuple[int, int]]:
    """Yields the port, and the id of the one process. It resumes no sessions."""
    port = _free_port()
    config = Path("nginx.conf").absolute()
    config.write_text(f"""
        daemon off;
        master_process off;
        pid {config.with_suffix(".pid")};
        error_log stderr;
        events {{}}
        http {{
            access_log off;
            server {{
                listen {HOST}:{port} ssl;
                ssl_protocols TLSv{suite.version};
                ssl_ecdh_curve {suite.group};
                ssl_certificate {suite.certificate()};
                ssl_certificate_key {suite.certificate()};
                ssl_session_tickets off;
                return 200 "{GREETING}";
            }}
        }}
    """)
    with library.serve(port, "nginx", "-c", str(config)) as process:
        yield port, process


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return int(probe.getsockname()[1])


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def _without_loader(log: str) -> str:
    return re.sub(r"(?m)^ *\d+:\t.*\n", "", log)
