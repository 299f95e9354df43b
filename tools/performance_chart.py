"""Draws docs/performance.svg from the tables of docs/performance.md, or with --check compares it.

Each cell that holds just a ratio, such as 2.5x, becomes a dot in the row of the heading above it.
"""

import math
import re
import sys
from collections import defaultdict
from pathlib import Path
from xml.sax.saxutils import escape

DOCS = Path(__file__).resolve().parent.parent / "docs"
TICKS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100)
LEFT, WIDTH, TOP, ROW = 190, 560, 36, 28
RATIO = re.compile(r"\| \**([\d.]+)x\** (?=\|)")


def ratios_by_heading(page: str) -> dict[str, list[float]]:
    ratios: dict[str, list[float]] = defaultdict(list)
    heading = ""
    for line in page.splitlines():
        if line.startswith("## "):
            heading = line.removeprefix("## ")
        for ratio in RATIO.findall(line):
            ratios[heading].append(float(ratio))
    return ratios


def position(ratio: float) -> float:
    low, high = TICKS[0], TICKS[-1]
    return LEFT + WIDTH * math.log(min(max(ratio, low), high) / low, high / low)


def draw(ratios: dict[str, list[float]]) -> str:
    bottom = TOP + ROW * len(ratios)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {LEFT + WIDTH + 30} {bottom + 26}"'
        ' font-family="sans-serif" font-size="13" fill="#333">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="{LEFT}" y="20" font-weight="bold">Times as fast as the fastest peer</text>',
    ]
    for tick in TICKS:
        x, colour = position(tick), "#777" if tick == 2 else "#e4e4e4"
        label = f"{tick:g}x" + ("+" if tick == TICKS[-1] else "")
        parts.append(f'<path d="M{x:.0f} {TOP}V{bottom}" stroke="{colour}"/>')
        parts.append(f'<text x="{x:.0f}" y="{bottom + 17}" text-anchor="middle">{label}</text>')
    for row, (heading, values) in enumerate(ratios.items()):
        y = TOP + ROW * row + ROW // 2
        parts.append(
            f'<text x="{LEFT - 12}" y="{y + 4}" text-anchor="end">{escape(heading)}</text>'
        )
        for value in values:
            colour = "#2563a8" if value >= 2 else "#d9730d"
            parts.append(
                f'<circle cx="{position(value):.0f}" cy="{y}" r="5" fill="{colour}" opacity=".6"/>'
            )
    return "\n".join([*parts, "</svg>", ""])


def main() -> None:
    chart = draw(ratios_by_heading((DOCS / "performance.md").read_text()))
    path = DOCS / "performance.svg"
    if "--check" not in sys.argv:
        path.write_text(chart)
    elif path.read_text() != chart:
        sys.exit("docs/performance.svg is outdated. Run ./run reference.")


if __name__ == "__main__":
    main()
