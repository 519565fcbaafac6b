from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import spacy_relx

from ..errors import InputError
from ..words import count
from . import options
from .console import done, print_skipped, print_table

_SHOWN_CLUSTERS = 15


def command(
    source: Annotated[list[str], Argument(metavar="IN", help=options.INPUT_HELP)],
    output: Annotated[Path, Option("--output", "-o", help="The folder for the results.")],
    n_clusters: Annotated[
        int | None, Option(help="How many clusters to make.", show_default="the data decides")
    ] = None,
    schema: options.SchemaFile = None,
    base: options.Base = None,
    optimize: options.Optimize = None,
    config: options.ConfigName = None,
    mentions: options.Mentions = None,
    terms: options.Terms = None,
    seed: options.Seed = None,
    text_column: options.TextColumn = "text",
    id_column: options.IdColumn = None,
    no_cache: options.NoCache = False,
) -> None:
    """Find the relation types in unlabeled text.

    Any setting can be overridden, as in --components.spectral_rel_clusterer.max_clusters 60.
    """
    paths, overrides = options.split_arguments(source)
    if not paths:
        raise InputError("Name a file or folder to discover relations in.")
    result = spacy_relx.discover(
        paths,
        output=output,
        n_clusters=n_clusters,
        text_column=text_column,
        id_column=id_column,
        cache=not no_cache,
        base=base,
        optimize=optimize,
        config=config,
        mentions=mentions,
        terms=terms,
        schema=schema,
        seed=seed,
        overrides=overrides,
    )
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
