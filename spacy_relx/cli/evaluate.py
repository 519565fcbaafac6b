"""The `evaluate` command: its arguments, and the summary that it prints."""

from pathlib import Path
from typing import Annotated, Any, Unpack

from typer import Argument, Option

import spacy_relx

from ..config.options import EvaluationOptions, RunOptions, options_of
from ..errors import ConfigError
from ..util.words import count
from .console import done, print_fact_scores, print_skipped, print_table
from .options import (
    LABELED_HELP,
    Aliases,
    Model,
    OptionalCache,
    Threshold,
    output_option,
    with_shared_flags,
)

_TITLES = {
    "given": "On given mentions (the pipeline is handed the gold ones)",
    "predicted": "On predicted mentions (from raw text, as when deployed)",
}
_COLUMNS = ("precision", "recall", "f1", "gold", "predicted")
_SHOWN_MISSES = 3


@with_shared_flags()
def command(
    model: Model,
    gold: Annotated[
        list[Path],
        Argument(metavar="LABELED", help=f"{LABELED_HELP} With --kb, any text."),
    ],
    output: Annotated[
        Path | None, output_option("FILE", "A JSON file for the scores and every miss.")
    ] = None,
    threshold: Threshold = None,
    kb: Annotated[
        Path | None,
        Option(metavar="FILE", help="A table (head, relation, tail) of facts to score against."),
    ] = None,
    aliases: Aliases = None,
    cache: OptionalCache = False,
    **options: Unpack[RunOptions],
) -> None:
    """Score a pipeline on labeled documents, and show where facts and relations were lost."""
    if kb and threshold is not None:
        raise ConfigError("--kb scores all thresholds at once, so leave out --threshold.")
    if aliases and not kb:
        raise ConfigError("--aliases needs --kb.")
    if kb:
        scores = spacy_relx.evaluate_facts(
            model, gold, kb, aliases=aliases, output=output, cache=cache, **options
        )
        print_fact_scores(scores, output and output.with_suffix(".svg"))
        print_skipped(scores["skipped"])
        return
    # Labeled files are no tables, so the options about columns do not apply.
    shared = options_of(EvaluationOptions, options)
    scores = spacy_relx.evaluate(
        model, gold, output=output, threshold=threshold, cache=cache, **shared
    )
    for mode, title in _TITLES.items():
        print(title)
        if "micro" in scores[mode]:
            _print_relation_scores(scores[mode])
        facts = scores[mode]["facts"]
        if scores["documents_with_facts"]:
            _print_document_scores(facts)
        else:
            print(f"    F1 of each document's distinct facts: {facts['micro']['f1']:.1%}")
        print()
    print_skipped(scores["skipped"])
    where = f"Every miss is listed in {output}." if output else "--output lists every miss."
    done(f"Scored {count(scores['documents'], 'document')}. {where}")


def _print_relation_scores(scores: dict[str, Any]) -> None:
    rows = {**scores["per_label"], "(all)": scores["micro"], "(detection)": scores["detection"]}
    if "per_type" in scores:
        rows |= {f"{name}.*": own for name, own in scores["per_type"].items()}
        rows["(all, by type alone)"] = scores["type_micro"]
    _print_rows("relation", rows)
    if "qualifiers" in scores:
        _print_rows("qualifier of a found relation", scores["qualifiers"])
    lines = [
        f"Macro F1: {scores['macro_f1']:.1%}",
        f"Detected pairs with the right label: {scores['classification_accuracy']:.1%}",
        f"Candidate recall: {scores['candidate_recall']:.1%}",
    ]
    if clusters := scores.get("clusters"):
        lines += [
            f"B-cubed F1 of the clusters: {clusters['b_cubed']['f1']:.1%}",
            f"F1 if each cluster took its majority's name: {clusters['majority_f1']:.1%}",
        ]
    _print_losses(lines, scores)


def _print_document_scores(scores: dict[str, Any]) -> None:
    _print_rows("fact", {**scores["per_label"], "(all)": scores["micro"]})
    lines = [
        f"Macro F1: {scores['macro_f1']:.1%}",
        f"Right rows that repeat a fact under other names: {scores['repeats']:.1%}",
        f"Right rows that call a person by one word of a longer name: {scores['short_names']:.1%}",
        f"Facts that are candidates: {scores['candidate_recall']:.1%}",
    ]
    _print_losses(lines, scores)


def _print_rows(title: str, rows: dict[str, Any]) -> None:
    print_table(
        [title, *_COLUMNS], [(name, *(row[c] for c in _COLUMNS)) for name, row in rows.items()]
    )


def _print_losses(figures: list[str], scores: dict[str, Any]) -> None:
    """Print some lines of figures, and then how many misses each stage has, with a few of them."""
    lines = list(figures)
    for stage, number in scores["lost"].items():
        lines.append(f"Lost at the {stage}: {number:,}")
        for miss in [miss for miss in scores["missed"] if miss["lost_at"] == stage][:_SHOWN_MISSES]:
            # A fact has the names of its entities, and a relation has its mentions.
            ends = miss["head"], miss["tail"]
            head, tail = (end if isinstance(end, str) else end["text"] for end in ends)
            lines.append(f"  {miss['id']}: {head!r} {miss['label']} {tail!r}")
    print(*(f"    {line}" for line in lines), sep="\n")
