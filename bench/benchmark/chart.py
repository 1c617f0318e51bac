"""Draws speed-ups as an SVG bar chart.

The axis is logarithmic and bars start at 1x, so a slowdown points left and equal ratios look equal.
"""

import math
from html import escape

from .building import POLLY, POLYTILE
from .table import by_family, geomean
from .timing import Result

COLOURS = {POLLY: "#e69f00", POLYTILE: "#0072b2"}
# In pixels.
WIDTH, LABEL_WIDTH, RIGHT_MARGIN, TOP, BOTTOM = 860, 280, 60, 76, 16
BAR_HEIGHT, ROW_GAP = 12, 9

Row = tuple[str, dict[str, float | None]]


def rows_by_program(results: list[Result], kinds: list[str]) -> list[Row]:
    return [(f"{r.program.name}, {r.size_class}", {kind: r.speedup(kind) for kind in kinds}) for r in results]


def rows_by_family(results: list[Result], kinds: list[str]) -> list[Row]:
    return [
        (f"{family}, {size_class}", {kind: geomean(group, kind) for kind in kinds})
        for (family, size_class), group in by_family(results).items()
    ]


def text(x: float, y: float, content: str, anchor: str = "start", size: int = 12) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" font-size="{size}">{escape(content)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" fill="{colour}"/>'


def draw(title: str, rows: list[Row], kinds: list[str]) -> str:
    exponents = [math.log2(ratio) for _, ratios in rows for ratio in ratios.values() if ratio]
    lowest, highest = math.floor(min([0, *exponents])), math.ceil(max([1, *exponents]))
    row_height = BAR_HEIGHT * len(kinds) + ROW_GAP
    height = TOP + row_height * len(rows) + BOTTOM

    def position(ratio: float) -> float:
        share = (math.log2(ratio) - lowest) / (highest - lowest)
        return LABEL_WIDTH + share * (WIDTH - LABEL_WIDTH - RIGHT_MARGIN)

    # The background keeps the text readable on a dark page.
    parts = [
        f"<title>{escape(title)}</title>",
        box(0, 0, WIDTH, height, "white"),
        text(16, 26, title, size=15),
    ]
    for index, kind in enumerate(kinds):
        parts += [box(16 + 90 * index, 42, 12, 12, COLOURS[kind]), text(33 + 90 * index, 52, kind)]
    for tick in (2.0**exponent for exponent in range(lowest, highest + 1)):
        parts.append(box(position(tick) - 0.5, TOP - 6, 1, height - TOP, "#555" if tick == 1 else "#ddd"))
        parts.append(text(position(tick), TOP - 12, f"{tick:g}x", "middle"))
    for index, (label, ratios) in enumerate(rows):
        top = TOP + index * row_height
        parts.append(text(LABEL_WIDTH - 10, top + BAR_HEIGHT * len(kinds) / 2 + 4, label, "end"))
        for offset, (kind, ratio) in enumerate(ratios.items()):
            y = top + offset * BAR_HEIGHT
            left, right = sorted([position(1), position(ratio or 1)])
            parts.append(box(left, y, right - left, BAR_HEIGHT - 1, COLOURS[kind]))
            parts.append(
                text(right + 4, y + BAR_HEIGHT - 3, f"{ratio:.1f}x" if ratio else "no result", size=10)
            )
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}"'
    return "\n".join(
        [f'{opening} viewBox="0 0 {WIDTH} {height}" font-family="sans-serif">', *parts, "</svg>\n"]
    )
