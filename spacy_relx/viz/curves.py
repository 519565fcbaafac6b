"""Plots, each as one SVG file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .rendering import color, write_template

LEFT, RIGHT, TOP, BOTTOM = 56, 560, 48, 380
_LETTER_WIDTH, _LINE_HEIGHT = 7.4, 16

# For each curve and each number of labels, the scores of the draws, from 0 to 1.
Curves = Mapping[str, Mapping[int, Sequence[float]]]


@dataclass(frozen=True)
class _Curve:
    """points: for each number of labels, x, and y of the mean, the lowest and the highest score."""

    name: str
    color: str
    points: list[list[float]]
    name_y: float


def write_curves(path: Path, curves: Curves, title: str, x_name: str, y_name: str = "F1") -> None:
    """Each curve is the mean over the draws, in a band from the worst to the best."""
    sizes = sorted({size for curve in curves.values() for size in curve})
    scores = [100 * score for curve in curves.values() for each in curve.values() for score in each]
    low, high = min(int(min(scores) // 10 * 10), 90), min(int(max(scores) // 10 * 10) + 10, 100)

    def x(size: int) -> float:
        return round(
            float(np.interp(np.log(size), np.log([sizes[0], sizes[-1]]), [LEFT + 12, RIGHT])), 1
        )

    def y(score: float) -> float:
        return round(float(np.interp(score, [low, high], [BOTTOM, TOP])), 1)

    points = {
        name: [
            [x(size), *(y(100 * summary(curve[size])) for summary in (np.mean, np.min, np.max))]
            for size in sorted(curve)
        ]
        for name, curve in curves.items()
    }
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
    def place(recall: float, precision: float) -> tuple[float, float]:
        return round(LEFT + recall * (RIGHT - LEFT), 1), round(
            BOTTOM + precision * (TOP - BOTTOM), 1
        )

    write_template(
        path,
        "precision_recall.svg",
        title=title,
        points=[place(0, point[1]) for point in curve[:1]] + [place(*point) for point in curve],
        ticks=[(share, *place(share / 100, share / 100)) for share in range(0, 101, 20)],
        frame=(LEFT, RIGHT, TOP, BOTTOM),
        color=color(0),
    )
