"""The `discover` command: its arguments, and the summary that it prints."""

from pathlib import Path
from typing import Annotated, Unpack

from typer import Option

import spacy_relx

from ..config.options import BuildOptions
from ..util.words import count
from .console import done, print_skipped, print_table
from .options import (
    InputsAndOverrides,
    output_option,
    split_arguments,
    with_shared_flags,
)

_SHOWN_CLUSTERS = 15


@with_shared_flags(without=["rules"])
def command(
    source: InputsAndOverrides,
    output: Annotated[Path, output_option("DIR", "The folder for the results.")],
    n_clusters: Annotated[
        int | None,
        Option(metavar="N", help="How many clusters to make.", show_default="the data decides"),
    ] = None,
    **options: Unpack[BuildOptions],
) -> None:
    """Find the relation types in unlabeled text.

    Any setting can be overridden, as in --components.spectral_rel_clusterer.max_clusters 60.
    """
    paths, options["overrides"] = split_arguments(source)
    result = spacy_relx.discover(paths, output=output, n_clusters=n_clusters, **options)
    report, clusters = result.report, result.clusters
    print(
        f"{count(report.n_documents, 'document')}, {count(report.n_mentions, 'mention')}, "
        f"{count(report.n_pairs, 'candidate pair')}; "
        f"{sum(cluster.size for cluster in clusters):,} in {count(len(clusters), 'cluster')}."
    )
    print_table(
        ["id", "label", "size", "types", "phrases"],
        [
            (c.id, c.label, c.size, " > ".join(c.types), " | ".join(c.phrases[:3]))
            for c in clusters[:_SHOWN_CLUSTERS]
        ],
    )
    print_skipped(report.skipped)
    done(
        f"Open {output / 'report.html'}, and name the useful clusters in {output / 'clusters.csv'}."
    )
