"""Draw a picture from `pictures` as inline SVG, in the text colour of the page around it."""

import math
from html import escape

from .pictures import MARKERS

WIDTH, HEIGHT, LEFT, BOTTOM, PAD = 320, 190, 52, 36, 14
_OUTLINES = {  # on a radius of 1; any other marker is a circle
    "s": "M-1-1H1V1H-1Z",
    "^": "M0-1L1 1H-1Z",
    "v": "M0 1L1-1H-1Z",
    "Dd": "M0-1L1 0L0 1L-1 0Z",
    "xX*": "M-1-1L1 1M-1 1L1-1",
    "+P": "M-1 0H1M0-1V1",
}
_CIRCLE = "M-1 0A1 1 0 0 0 1 0A1 1 0 0 0-1 0Z"


def draw(picture: dict) -> str:
    marks, segments = picture["marks"], picture["segments"]
    height = int(picture.get("height", HEIGHT))
    points = [row[:2] for row in marks + segments] + [row[2:4] for row in segments]
    (x_low, x_high), (y_low, y_high) = (_range([p[dim] for p in points]) for dim in (0, 1))

    def across(x: float) -> str:
        return f"{LEFT + PAD + (x - x_low) / (x_high - x_low) * (WIDTH - LEFT - 2 * PAD):.1f}"

    def up(y: float) -> str:
        return f"{PAD + (y_high - y) / (y_high - y_low) * (height - BOTTOM - 2 * PAD):.1f}"

    x_label, y_label = (escape(label[:40]) for label in picture["labels"])
    floor, whole = height - BOTTOM, picture.get("whole")
    parts = [
        f'<path d="M{LEFT} 0V{floor}H{WIDTH}" fill="none" stroke="currentColor" opacity=".4"/>',
        f'<text x="{(WIDTH + LEFT) / 2}" y="{height - 4}">{x_label}</text>',
        f'<text transform="translate(10 {floor / 2}) rotate(-90)">{y_label}</text>',
        *(
            f'<text x="{across(x)}" y="{floor + 14}">{x:.7g}</text>'
            for x in _ticks(x_low, x_high, whole=whole == "x" and x_high - x_low >= 1)
        ),
        *(
            f'<text x="{LEFT - 4}" y="{up(y)}" dy="4" text-anchor="end">{y:.4g}</text>'
            for y in _ticks(y_low, y_high, whole=whole == "y")
        ),
    ]
    for x0, y0, x1, y1, colour in segments:
        path = f"M{across(x0)} {up(y0)}L{across(x1)} {up(y1)}"
        parts.append(f'<path d="{path}" stroke="{_colour(colour)}" stroke-width="1.5"/>')
    for x, y, marker, face, edge, size in marks:
        name = MARKERS[int(marker)] if 0 <= marker < len(MARKERS) else "o"
        outline = next((path for names, path in _OUTLINES.items() if name in names), _CIRCLE)
        radius = min(max(size, 4), 24) / 2
        parts.append(
            f'<path d="{outline}" transform="translate({across(x)} {up(y)}) scale({radius:.1f})" '
            f'fill="{_colour(face)}" stroke="{_colour(edge if edge >= 0 else face)}" '
            f'stroke-width="{1.5 / radius:.2f}"/>'
        )
    paper = ' class="bl-paper"' if picture.get("paper") else ""
    return (
        f'<svg{paper} viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" role="img" font-size="11" '
        f'aria-label="{escape(picture["caption"])}" fill="currentColor" text-anchor="middle">'
        f"{''.join(parts)}</svg>"
    )


def _range(values: list[float]) -> tuple[float, float]:
    low, high = min(values, default=0), max(values, default=0)
    return (low, high) if high - low > 1e-9 * max(1, abs(low)) else (low - 1, high + 1)


def _ticks(low: float, high: float, whole: bool = False) -> list[float]:
    unit = 10.0 ** math.floor(math.log10((high - low) / 4))
    step = max(next(unit * k for k in (1, 2, 5, 10) if (high - low) / (unit * k) <= 5), whole)
    return [k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _colour(code: float) -> str:
    if code == 0:
        return "currentColor"  # black would vanish on a dark page
    return "none" if code < 0 else f"#{int(code) & 0xFFFFFF:06x}"
