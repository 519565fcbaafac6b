"""Writes the discovery report: one page that shows the clusters, and loads nothing else."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .overview import Overview
from .rendering import color, write_template

MAP_WIDTH, MAP_HEIGHT, MAP_MARGIN = 1000, 560, 24
_LETTER_WIDTH, _LINE_HEIGHT = 7.4, 17


@dataclass(frozen=True)
class _MapLabel:
    cluster: int
    text: str
    x: float
    y: float

    def overlaps(self, other: "_MapLabel") -> bool:
        half_widths = (len(self.text) + len(other.text)) * _LETTER_WIDTH / 2
        return abs(self.x - other.x) < half_widths and abs(self.y - other.y) < _LINE_HEIGHT


def write_report(
    path: Path, found: Overview, n_documents: int, n_pairs: int, skipped: Mapping[str, int]
) -> None:
    """Write the report on a clustering of `n_pairs` candidate pairs.

    skipped: how much of the input was left out, by cause.
    """
    positions = np.array([(point.x, point.y) for point in found.points]).reshape(-1, 2)
    positions = (
        MAP_MARGIN + positions * (np.array([MAP_WIDTH, MAP_HEIGHT]) - 2 * MAP_MARGIN)
    ).round(1)
    write_template(
        path,
        "report.html",
        found=found,
        n_documents=n_documents,
        n_pairs=n_pairs,
        n_clustered=sum(cluster.size for cluster in found.clusters),
        skipped=skipped,
        searched={
            id: [(each.pieces, each.document) for each in own] for id, own in found.searched.items()
        },
        n_searched=sum(map(len, found.searched.values())),
        colors={cluster.id: color(rank) for rank, cluster in enumerate(found.clusters)},
        size=(MAP_WIDTH, MAP_HEIGHT),
        points=list(zip(found.points, positions.tolist(), strict=True)),
        map_labels=_map_labels(found, positions),
    )


def _map_labels(found: Overview, positions: np.ndarray) -> list[_MapLabel]:
    """Put each cluster's label at its most central point, unless a larger one's is in the way.

    positions: (n_points, 2), in pixels.
    """
    owners = np.array([point.cluster for point in found.points])
    labels: list[_MapLabel] = []
    for cluster in found.clusters:
        if not len(own := positions[owners == cluster.id]):
            continue
        x, y = own[np.linalg.norm(own[:, None] - own, axis=2).sum(axis=1).argmin()]
        half = len(cluster.label) * _LETTER_WIDTH / 2
        label = _MapLabel(
            cluster.id, cluster.label, round(min(max(x, half), MAP_WIDTH - half), 1), y
        )
        if not any(map(label.overlaps, labels)):
            labels.append(label)
    return labels
