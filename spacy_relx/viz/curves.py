"""Plots learning curves and precision-recall curves, each as one SVG file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .rendering import color, write_template

# The edges of the plotting area, in pixels.
LEFT, RIGHT, TOP, BOTTOM = 56, 560, 48, 380
_LETTER_WIDTH, _LINE_HEIGHT = 7.4, 16

#: For each curve and each number of labels, the score of each random draw, from 0 to 1.
Curves = Mapping[str, Mapping[int, Sequence[float]]]


@dataclass(frozen=True)
class _Curve:
    """Holds one curve in pixels.

    points: for each number of labels, its x, and the y of the mean, the lowest and the highest
        score.
    name_y: where its name stands, to the right of the plot.
    """

    name: str
    color: str
    points: list[list[float]]
    name_y: float


def write_curves(path: Path, curves: Curves, title: str, x_name: str, y_name: str = "F1") -> None:
    """Plot learning curves, each as the mean of its draws in a band from the worst to the best."""
    sizes = sorted({size for curve in curves.values() for size in curve})
    scores = [100 * score for curve in curves.values() for each in curve.values() for score in each]
    low, high = min(int(min(scores) // 10 * 10), 90), min(int(max(scores) // 10 * 10) + 10, 100)

    def x(size: int) -> float:
        log_range = np.log([sizes[0], sizes[-1]])
        return round(float(np.interp(np.log(size), log_range, [LEFT + 12, RIGHT])), 1)

    def y(score: float) -> float:
        return round(float(np.interp(score, [low, high], [BOTTOM, TOP])), 1)

    points = {
        name: [
            [x(size), *(y(100 * summary(curve[size])) for summary in (np.mean, np.min, np.max))]
            for size in sorted(curve)
        ]
        for name, curve in curves.items()
    }
    # Each name stands level with the end of its curve, or just below the name before it.
    lines, name_y = [], -np.inf
    for name in sorted(curves, key=lambda name: points[name][-1][1]):
        name_y = max(points[name][-1][1], name_y + _LINE_HEIGHT)
        lines.append(_Curve(name, color(list(curves).index(name)), points[name], name_y))
    write_template(
        path,
        "curves.svg",
        title=title,
        x_name=x_name,
        y_name=y_name,
        lines=lines,
        x_ticks=[(size, x(size)) for size in sizes],
        y_ticks=[(score, y(score)) for score in range(low, high + 1, 10 if high - low > 20 else 5)],
        frame=(LEFT, RIGHT, TOP, BOTTOM),
        width=round(RIGHT + 48 + _LETTER_WIDTH * max(map(len, curves))),
        height=round(max(BOTTOM + 52, name_y + _LINE_HEIGHT)),
    )


def write_precision_recall(path: Path, curve: Sequence[Sequence[float]], title: str) -> None:
    """Plot precision against recall.

    curve: pairs of recall and precision, each from 0 to 1.
    """

    def to_pixels(recall: float, precision: float) -> tuple[float, float]:
        x, y = LEFT + recall * (RIGHT - LEFT), BOTTOM + precision * (TOP - BOTTOM)
        return round(x, 1), round(y, 1)

    write_template(
        path,
        "precision_recall.svg",
        title=title,
        points=[to_pixels(0, point[1]) for point in curve[:1]]
        + [to_pixels(*point) for point in curve],
        ticks=[(share, *to_pixels(share / 100, share / 100)) for share in range(0, 101, 20)],
        frame=(LEFT, RIGHT, TOP, BOTTOM),
        color=color(0),
    )
