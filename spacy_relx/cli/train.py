from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import spacy_relx

from ..words import count
from . import options
from .console import done, print_skipped, print_table

if TYPE_CHECKING:
    from ..pipeline.fitting import FitReport


@options.building
def command(
    output: Annotated[Path, Option("--output", "-o", help="The folder to save the pipeline in.")],
    labeled: Annotated[
        list[str] | None, Argument(metavar="LABELED", help="Labeled .jsonl or .spacy files.")
    ] = None,
    unlabeled: options.Unlabeled = None,
    dev: Annotated[Path | None, Option(help="Labeled documents to calibrate scores on.")] = None,
    clusters: Annotated[
        Path | None, Option(help="A folder from `discover`, with names in its clusters.csv.")
    ] = None,
    train_ner: Annotated[
        bool, Option("--train-ner", help="Train the entity recognizer on the labeled mentions.")
    ] = False,
    config: options.ConfigName = None,
    **shared: Any,
) -> None:
    """Train a pipeline from a few labels and any amount of unlabeled text.

    Any setting can be overridden, as in --components.relation_candidates.sentence_window 1.
    """
    paths, overrides = options.split_arguments(labeled or [])
    result = spacy_relx.train(
        paths or None,
        output=output,
        unlabeled=unlabeled,
        dev=dev,
        clusters=clusters,
        train_ner=train_ner,
        config=config,
        overrides=overrides,
        **shared,
    )
    report = result.report
    print(
        f"Learned from {count(report.n_documents, 'document')} ({report.n_labeled:,} labeled), "
        f"with {count(report.n_mentions, 'mention')} and {count(report.n_pairs, 'candidate pair')}."
    )
    if not paths and clusters is None:
        print("The examples are guesses from the schema. Check them with `suggest --model`.")
    if len(paths) > 1:
        print(f"The labels are from {', '.join(map(str, paths))}.")
    print_table(["relation", "examples"], report.relations.items())
    _print_coverage(report, train_ner)
    print_skipped(report.skipped)
    done(f"Saved the pipeline in {output}. It reports scores of {report.threshold} and above.")


def _print_coverage(report: "FitReport", is_trained: bool) -> None:
    if (share := report.coverage.share) is None:
        return
    caveat = " It was trained on them, so expect less on new text." if is_trained else ""
    print(f"In raw text, the pipeline finds {share:.0%} of the labeled mentions itself.{caveat}")
    rows = []
    for name, total in sorted(report.coverage.marked.items()):
        sources = [base for base, own in report.type_map.items() if own == name]
        found = report.coverage.found[name] / total
        rows.append((name or "(none)", total, found, ", ".join(sources) or name))
    print_table(["mention type", "labeled", "found %", "read from"], rows)
