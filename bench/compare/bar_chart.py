"""Draws ratios as grouped bars on a logarithmic scale, in SVG."""

import math
from collections.abc import Mapping
from html import escape

COLOURS = ("#0b5cad", "#7db8ee", "#b4500f", "#f0b27a", "#2b7d4b", "#8fd0a5", "#6b4c9a", "#c3b0e0")
WIDTH, LEFT, RIGHT, TOP = 760, 130, 90, 84
BAR, GROUP_GAP, LEGEND_ROW, LEGEND_COLUMNS = 13, 12, 18, 4

# A ratio, or the word, if any, that stands in for a missing one.
Bar = float | str


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{attributes}>{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def draw_chart(title: str, subtitle: str, groups: Mapping[str, Mapping[str, Bar]]) -> str:
    """Every group has the same series. Bars grow from 1, so a ratio under 1 points left."""
    series = list(next(iter(groups.values())))
    ratios = [bar for bars in groups.values() for bar in bars.values() if not isinstance(bar, str)]
    doublings = math.ceil(math.log2(max([2.0, *ratios])))
    lowest = math.log2(min([1.0, *ratios]))
    top = TOP + (len(series) - 1) // LEGEND_COLUMNS * LEGEND_ROW
    group_height = BAR * len(series) + GROUP_GAP
    bottom = top + group_height * len(groups)

    def place(ratio: float) -> float:
        return LEFT + (WIDTH - LEFT - RIGHT) * (math.log2(ratio) - lowest) / (doublings - lowest)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 28}"'
        ' font-family="sans-serif" font-size="11" fill="#222">',
        box(0, 0, WIDTH, bottom + 28, "#fff"),
        text(12, 22, title, ' font-size="15" font-weight="bold"'),
        text(12, 40, subtitle),
    ]
    for i, name in enumerate(series):
        x, y = LEFT + 150 * (i % LEGEND_COLUMNS), 54 + LEGEND_ROW * (i // LEGEND_COLUMNS)
        parts += [box(x, y, 10, 10, COLOURS[i % len(COLOURS)]), text(x + 15, y + 9, name)]
    for tick in (2**power for power in range(doublings + 1)):
        parts.append(box(place(tick), top - 6, 1, bottom - top + 6, "#ddd"))
        parts.append(text(place(tick), bottom + 16, f"{tick}x", ' text-anchor="middle"'))
    for row, (group, bars) in enumerate(groups.items()):
        first = top + group_height * row
        parts.append(
            text(LEFT - 10, first + BAR * len(series) / 2 + 3, group, ' text-anchor="end"')
        )
        for i, bar in enumerate(bars.values()):
            y = first + BAR * i
            if isinstance(bar, str):
                words = bar and f"{series[i]}: {bar}"
                parts.append(text(place(1) + 4, y + 10, words, ' fill="#777"'))
                continue
            start, end = sorted((place(1), place(bar)))
            parts.append(box(start, y, max(end - start, 1), BAR - 1, COLOURS[i % len(COLOURS)]))
            parts.append(text(end + 4, y + 10, f"{bar:.2f}"))
    return "\n".join([*parts, "</svg>\n"])
