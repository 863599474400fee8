# Copyright 2026 The ec2-batch Authors.
# SPDX-License-Identifier: Apache-2.0

"""The README's chart: calls in a second, beside legacy and the usual prime curves."""

from __future__ import annotations

from collections.abc import Iterator
from html import escape

from gf2gen.timing import Timings

from . import evp
from .model import Setup, figure, times

CURVES = ("B-233", "K-233", "B-283", "K-283", "curve2251", "gls254")
PANELS = {"sign": "Signing, under load", "verify": "Verification, new key", "ecdh": "ECDH"}
OURS, LEGACY, PEER, INK, FAINT = "#2f81d6", "#d1541a", "#a9b1ba", "#1f2328", "#59636e"
MARGIN, LABEL, BAR, VALUE, ROW, TOP = 16, 72, 124, 88, 24, 92
PANEL = LABEL + BAR + VALUE


def _text(x: float, y: float, text: str, style: str = "", fill: str = INK) -> str:
    return f'<text x="{x:.1f}" y="{y}" fill="{fill}"{style}>{escape(text)}</text>'


def _box(x: float, y: float, width: float, height: float, fill: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{width:.1f}" height="{height}" fill="{fill}"/>'


def _panel(timings: Timings, operation: str, curves: list[str], left: int) -> Iterator[str]:
    def rate(curve: str, path: str) -> float:
        return 1e6 / timings.ns(evp.call(operation, curve, path))

    rates = {curve: rate(curve, evp.best_path(operation)) for curve in curves}
    rates.update({peer: rate(peer, "single") for peer in evp.peers(operation)})
    scale, start = BAR / max(rates.values()), left + LABEL
    yield _text(start, TOP - 12, PANELS[operation], ' font-size="13" font-weight="bold"')
    for i, (curve, value) in enumerate(rates.items()):
        y, label = TOP + i * ROW, figure(value)
        yield _text(start - 6, y + 13, evp.peer_label(curve), ' text-anchor="end"')
        yield _box(start, y, value * scale, 17, OURS if curve in curves else PEER)
        if curve in curves:
            legacy = rate(curve, "legacy")
            yield _box(start, y, legacy * scale, 17, LEGACY)
            label += f" ({times(value / legacy)})"
        yield _text(start + value * scale + 5, y + 13, label)


def svg(setup: Setup, timings: Timings) -> str | None:
    """Returns None if the run has nothing to draw."""
    curves = setup.sample(*CURVES)
    operations = [operation for operation in PANELS if operation in setup.operations]
    if not curves or not operations:
        return None
    width, height = 2 * MARGIN + len(PANELS) * PANEL, TOP + (len(curves) + 2) * ROW + 30
    title = "Thousands of operations a second, on one core"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" role="img"'
        f' viewBox="0 0 {width} {height}" font-family="Helvetica, Arial, sans-serif"'
        ' font-size="12">',
        f"<title>{title}</title>",
        _box(0, 0, width, height, "#ffffff"),
        _text(MARGIN, 26, title, ' font-size="16" font-weight="bold"'),
    ]
    legend = {
        OURS: "ec2-batch, with its gain on legacy",
        LEGACY: "OpenSSL's legacy method",
        PEER: "prime curves in the same library",
    }
    for i, (colour, text) in enumerate(legend.items()):
        x = MARGIN + i * 240
        parts += [_box(x, 40, 11, 11, colour), _text(x + 16, 50, text, fill=FAINT)]
    for i, operation in enumerate(operations):
        parts += _panel(timings, operation, curves, MARGIN + i * PANEL)
    isa = timings.facts[evp.call(operations[0], curves[0])]["isa"].partition("/")[2]
    footer = (
        f"OpenSSL {setup.version} through EVP; {setup.cpu}; {isa}. Each panel has its own scale."
    )
    parts.append(_text(MARGIN, height - 12, footer, ' font-size="11"', FAINT))
    return "\n".join([*parts, "</svg>\n"])
