"""Draws the chart at the top of docs/performance.md."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from html import escape

WIDTH, LABEL_WIDTH, VALUE_WIDTH, ROW, MARGIN = 720, 270, 50, 20, 12
OURS, RIVALS = "#1f6feb", "#9aa4af"


def bars(title: str, panels: Mapping[str, Mapping[str, float]], ours: Collection[str]) -> str:
    """An SVG with a group of bars for each panel, all on one scale."""
    scale = (WIDTH - LABEL_WIDTH - VALUE_WIDTH) / max(value for panel in panels.values() for value in panel.values())
    y = MARGIN + ROW
    shapes = [_text(MARGIN, y, title, 'font-size="15" font-weight="bold"')]
    for name, panel in panels.items():
        y += ROW + MARGIN
        shapes.append(_text(MARGIN, y, name, 'font-weight="bold"'))
        for label, value in panel.items():
            y += ROW
            length, colour = round(value * scale), OURS if label in ours else RIVALS
            shapes.append(_text(LABEL_WIDTH - 8, y, label.replace("`", ""), 'text-anchor="end"'))
            shapes.append(f'<rect x="{LABEL_WIDTH}" y="{y - 12}" width="{length}" height="15" fill="{colour}"/>')
            shapes.append(_text(LABEL_WIDTH + length + 6, y, f"{value:.1f}"))
    size = f'width="{WIDTH}" height="{y + ROW}"'
    start = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([start, f'<rect {size} fill="white"/>', *shapes, "</svg>\n"])


def _text(x: int, y: int, text: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y}" {style}>{escape(text)}</text>'
