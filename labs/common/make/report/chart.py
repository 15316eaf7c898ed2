"""A ladder against its peer and its floor, as an SVG chart."""

import math
from html import escape

WIDTH, LEFT, RIGHT, TOP, ROW = 720, 130, 70, 44, 24
RUNG, TUNED, OTHER = "#7aa6d1", "#d1600f", "#8a8a8a"


def figure(microseconds: float) -> str:
    return f"{microseconds:,.0f}" if microseconds >= 100 else f"{microseconds:.1f}"


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def draw_chart(title: str, times: dict[str, float]) -> str:
    """The variants run from the lowest rung to opt, then any peer, and last the floor."""
    low = math.floor(math.log10(min(times.values())))
    high = math.ceil(math.log10(max(times.values())))
    bottom = TOP + ROW * len(times)

    def x_of(time: float) -> float:
        return LEFT + (WIDTH - LEFT - RIGHT) * (math.log10(time) - low) / (high - low)

    def upright(time: float, style: str) -> str:
        return f'<path d="M{x_of(time):.0f} {TOP - 8}V{bottom}" {style}/>'

    shapes = [text(LEFT, 22, title)]
    for power in range(low, high + 1):
        shapes.append(upright(10**power, 'stroke="#ddd"'))
        shapes.append(text(x_of(10**power), bottom + 16, f"{10**power:,}", "middle"))
    shapes.append(upright(list(times.values())[-1], f'stroke="{OTHER}" stroke-dasharray="4 3"'))

    # The scale has no zero for a bar to start from, so each time is a dot.
    top_rung = list(times).index("opt")
    for row, (name, time) in enumerate(times.items()):
        y = TOP + ROW * row + 8
        colour = RUNG if row < top_rung else TUNED if row == top_rung else OTHER
        shapes.append(text(LEFT - 14, y + 4, name, "end"))
        shapes.append(f'<circle cx="{x_of(time):.0f}" cy="{y}" r="6" fill="{colour}"/>')
        shapes.append(text(x_of(time) + 11, y + 4, figure(time)))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 28}" '
        'font-family="sans-serif" font-size="13">\n'
        '<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(shapes) + "\n</svg>\n"
    )
