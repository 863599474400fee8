# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""Turns the loadable module on and off for the openssl on the PATH. See doc/module.md."""

from __future__ import annotations

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fork.common import Failure
from module_edit import Edit, quote, without_module


def _openssl(conf: Path, purpose: str, *arguments: str | Path) -> str:
    if shutil.which("openssl") is None:
        raise Failure("there is no openssl on the PATH")
    result = subprocess.run(
        ["openssl", *arguments],
        env={**os.environ, "OPENSSL_CONF": str(conf)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if result.returncode != 0:
        raise Failure(f"openssl cannot {purpose}:\n{result.stderr.rstrip()}")
    return result.stdout


def _host_folder(option: str) -> Path:
    return Path(_openssl(Path(os.devnull), "name its folders", "info", option).rstrip("\n"))


def _providers(conf: Path, purpose: str) -> set[str]:
    return set(re.findall(r"^  (\S+)$", _openssl(conf, purpose, "list", "-providers"), re.M))


def _prove(trial: Path) -> None:
    _openssl(trial, "draw random bytes with the module", "rand", "16")
    key, signature = trial.with_name("key.pem"), trial.with_name("signature")
    # No stock OpenSSL knows gls254, so only the module can have made that key.
    for curve in "P-256", "gls254":
        for arguments in (
            ["genpkey", "-algorithm", "EC", "-pkeyopt", f"group:{curve}", "-out", str(key)],
            ["dgst", "-sha256", "-sign", str(key), "-out", str(signature), str(trial)],
            ["dgst", "-sha256", "-prverify", str(key), "-signature", str(signature), str(trial)],
        ):
            _openssl(trial, f"use a key on {curve} with the module", *arguments)


def _try(conf: Path, edit: Edit, module: Path) -> None:
    """Tries the edit of conf on a copy, with this file as the module."""
    purpose = f"read {conf} as it stands"
    # Most commands pass over a file with a wrong line. This one names the line.
    _openssl(Path(os.devnull), purpose, "asn1parse", "-genconf", conf, "-genstr", "NULL", "-noout")
    before = _providers(conf, purpose)
    with tempfile.TemporaryDirectory() as folder:
        trial = Path(folder, "trial.cnf")
        for init in edit.init_sections:
            lines = [edit.text, "", "[default]", f"openssl_conf = {init}"]
            for section in edit.module_sections:
                lines += [f"[{section}]", f"module = {quote(module)}"]
            trial.write_bytes(os.fsencode("\n".join([*lines, ""])))
            after = _providers(trial, "read the new configuration")
            if "ec2" not in after:
                # A configuration hides the reason, which this shows.
                providers = "-provider", str(module), "-provider", "default"
                _openssl(Path(os.devnull), "load the module", "rand", *providers, "1")
                raise Failure(f"openssl does not load the module from the section [{init}]")
            if init == edit.init_sections[0] and before - after:
                raise Failure(f"openssl would lose the provider {', '.join(before - after)}")
            _prove(trial)


@contextmanager
def _staged(path: Path, content: bytes, mode: int) -> Iterator[Path]:
    """Yields a file beside path, ready to be renamed to it. Unless it is, nothing remains."""
    new_folders = [folder for folder in path.parents if not folder.exists()]
    staged = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        for folder in reversed(new_folders):
            folder.mkdir()
            folder.chmod(0o755)
        with open(os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            if path.exists():
                os.fchown(file.fileno(), path.stat().st_uid, path.stat().st_gid)
                shutil.copystat(path, staged)
            else:
                staged.chmod(mode)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        yield staged
    finally:
        with suppress(OSError):
            staged.unlink()
        for folder in new_folders:
            with suppress(OSError):
                folder.rmdir()


def _replace(path: Path, content: bytes) -> None:
    with _staged(path, content, 0o644) as staged:
        staged.replace(path)


def _read(conf: Path) -> str:
    if not conf.is_file():
        raise Failure(f"{conf} is no file; name one with CONF=, or create it empty")
    return os.fsdecode(conf.read_bytes())


def enable(conf: Path, built: Path, folder: Path) -> None:
    installed, text = folder / "ec2.so", _read(conf)
    edit = Edit(without_module(text), installed, text)
    for other in edit.other_modules:
        if (folder / other).resolve() != installed.resolve():
            raise Failure(f"{conf} already loads the module from {other}; set MODULE_DIR to match")
    content = built.read_bytes()
    is_current = installed.is_file() and installed.read_bytes() == content
    if is_current and edit.text == text:
        _try(conf, edit, installed)
        print(f"The module is already enabled in {conf}.")
        return
    with _staged(installed, content, 0o755) as staged:
        _try(conf, edit, staged)
        if _read(conf) != text:
            raise Failure(f"{conf} was edited meanwhile")
        if edit.text != text:
            _replace(conf, os.fsencode(edit.text))
        if not is_current:
            staged.replace(installed)
    print(f"Installed {installed}, and enabled it in {conf}.")


def disable(conf: Path) -> None:
    text = _read(conf)
    rest = without_module(text)
    if rest == text:
        print(f"{conf} has no lines from 'make enable-module'.")
        return
    _replace(conf, os.fsencode(rest))
    print(f"Removed the module from {conf}. The file ec2.so is still installed.")


def write_config(conf: Path, module: Path, out: Path) -> None:
    if out.resolve() == conf.resolve():
        raise Failure(f"{out} would include itself")
    _read(conf)
    earlier = _read(out) if out.exists() else ""
    edit = Edit(f".include {quote(conf)}\n", module, earlier)
    _try(conf, edit, module)
    _replace(out, os.fsencode(edit.text))
    print(f"Wrote {out}. Name it to a program in OPENSSL_CONF.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=["enable", "disable", "config"])
    parser.add_argument("--conf", help="default: the file of the openssl on the PATH")
    parser.add_argument("--module", type=Path, default=Path("build/providers/ec2.so"))
    parser.add_argument("--module-dir", help="default: the folder of the openssl on the PATH")
    parser.add_argument("--out", type=Path, default=Path("build/ec2.cnf"), help="for config")
    options = parser.parse_args()
    try:
        if os.environ.get("DESTDIR"):
            raise Failure("DESTDIR is for 'make install-module'; this changes a live system")
        named = Path(options.conf or _host_folder("-configdir") / "openssl.cnf").expanduser()
        # The system's file is often a link, which must stay one.
        conf = named.resolve()
        if options.command == "enable":
            folder = Path(options.module_dir or _host_folder("-modulesdir"))
            enable(conf, options.module, folder.expanduser().absolute())
        elif options.command == "disable":
            disable(conf)
        else:
            write_config(named.absolute(), options.module.resolve(), options.out.absolute())
    except (Failure, OSError) as error:
        hint = " Try again as root." if isinstance(error, PermissionError) else ""
        print(f"error: {error}\nNothing was changed.{hint}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
