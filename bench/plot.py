"""Draws BLEU against minutes, as SVG."""

import math

Curve = list[tuple[float, float]]

WIDTH, HEIGHT = 640, 360
LEFT, RIGHT, TOP, BOTTOM = 50, 20, 20, 45
MINUTES = (0.5, 1, 2, 5, 10, 20, 30, 60)
COLOURS = ("#1b6ac9", "#7fb2f0", "#d1495b")


def _text(x: float, y: float, text: object, anchor: str = "middle", colour: str = "#444") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{text}</text>'


def bleu_against_minutes(curves: dict[str, Curve]) -> str:
    """Minutes are on a logarithmic scale."""
    minutes = [time for curve in curves.values() for time, _ in curve]
    scores = [score for curve in curves.values() for _, score in curve]
    first, last = math.log(min(minutes) / 1.2), math.log(max(minutes) * 1.2)
    low, high = 5 * math.floor(min(scores) / 5), 5 * math.ceil(max(scores) / 5)

    def x_of(time: float) -> float:
        return LEFT + (WIDTH - LEFT - RIGHT) * (math.log(time) - first) / (last - first)

    def y_of(score: float) -> float:
        return TOP + (HEIGHT - TOP - BOTTOM) * (high - score) / (high - low)

    parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>']
    for score in range(low, high + 1, 5):
        parts += [f'<path d="M{LEFT} {y_of(score):.0f}H{WIDTH - RIGHT}" stroke="#ddd"/>']
        parts += [_text(LEFT - 8, y_of(score) + 4, score, "end")]
    parts += [_text(x_of(t), y_of(low) + 18, t) for t in MINUTES if first < math.log(t) < last]
    parts += [_text(WIDTH / 2, HEIGHT - 8, "Minutes"), _text(4, 12, "BLEU", "start")]
    for number, ((name, curve), colour) in enumerate(zip(curves.items(), COLOURS, strict=False)):
        places = [(x_of(time), y_of(score)) for time, score in sorted(curve)]
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in places)
        parts += [f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>']
        parts += [f'<circle cx="{x:.1f}" cy="{y:.1f}" r="4" fill="{colour}"/>' for x, y in places]
        parts += [_text(WIDTH - RIGHT - 8, y_of(low) - 50 + 18 * number, name, "end", colour)]
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}"'
    head += f' width="{WIDTH}" font-family="sans-serif" font-size="13">'
    return "\n".join([head, *parts, "</svg>\n"])
