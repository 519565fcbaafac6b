"""The `evaluate` command: its arguments, and the summary that it prints."""

from pathlib import Path
from typing import Annotated, Any, Unpack

from typer import Argument, Option

import spacy_relx

from ..config.options import EvaluationOptions, RunOptions, options_of
from ..errors import ConfigError
from ..util.words import count
from .console import done, print_fact_scores, print_skipped, print_table
from .options import Aliases, Model, Threshold, with_shared_flags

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
        Argument(metavar="GOLD", help="Labeled files; with --kb, any text."),
    ],
    output: Annotated[
        Path | None, Option("--output", "-o", help="A JSON file for the scores and every miss.")
    ] = None,
    threshold: Threshold = None,
    kb: Annotated[Path | None, Option(help="Score against this table of facts instead.")] = None,
    aliases: Aliases = None,
    **options: Unpack[RunOptions],
) -> None:
    """Score a pipeline on labeled documents, and show where relations were lost."""
    if kb and threshold is not None:
        raise ConfigError("--kb scores all thresholds at once, so leave out --threshold.")
    if aliases and not kb:
        raise ConfigError("--aliases needs --kb.")
    if kb:
        scores = spacy_relx.evaluate_facts(
            model, gold, kb, aliases=aliases, output=output, **options
        )
        print_fact_scores(scores, output and output.with_suffix(".svg"))
        print_skipped(scores["skipped"])
        return
    # Labeled files are no tables, so the options about columns do not apply.
    shared = options_of(EvaluationOptions, options)
    scores = spacy_relx.evaluate(model, gold, output=output, threshold=threshold, **shared)
    for mode, title in _TITLES.items():
        print(title)
        _print_scores(scores[mode])
        print()
    print_skipped(scores["skipped"])
    where = f"Every miss is listed in {output}." if output else "--output lists every miss."
    done(f"Scored {count(scores['documents'], 'document')}. {where}")


def _print_scores(scores: dict[str, Any]) -> None:
    rows = {**scores["per_label"], "(all)": scores["micro"], "(detection)": scores["detection"]}
    if "per_type" in scores:
        rows |= {f"{name}.*": own for name, own in scores["per_type"].items()}
        rows["(all, by type alone)"] = scores["type_micro"]
    print_table(
        ["relation", *_COLUMNS], [(name, *(row[c] for c in _COLUMNS)) for name, row in rows.items()]
    )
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
    for stage, number in scores["lost"].items():
        lines.append(f"Lost at the {stage}: {number:,}")
        for miss in [miss for miss in scores["missed"] if miss["lost_at"] == stage][:_SHOWN_MISSES]:
            head, tail = miss["head"]["text"], miss["tail"]["text"]
            lines.append(f"  {miss['id']}: {head!r} {miss['label']} {tail!r}")
    print(*(f"    {line}" for line in lines), sep="\n")
