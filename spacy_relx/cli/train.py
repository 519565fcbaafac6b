"""The `train` command: its arguments, and the summary that it prints."""

from collections import Counter
from itertools import groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Unpack

from typer import Argument, Option

import spacy_relx

from ..config.options import BuildOptions
from ..util.words import count
from .console import done, print_fact_scores, print_skipped, print_table
from .options import (
    LABELED_HELP,
    Aliases,
    Unlabeled,
    output_option,
    split_arguments,
    with_shared_flags,
)

if TYPE_CHECKING:
    from ..mentions.type_mapping import Coverage
    from ..training.reporting import FitReport

_SHOWN_PATTERNS = 5


@with_shared_flags()
def command(
    output: Annotated[Path, output_option("MODEL", "The folder to save the pipeline in.")],
    labeled: Annotated[list[str] | None, Argument(metavar="LABELED", help=LABELED_HELP)] = None,
    unlabeled: Unlabeled = None,
    dev: Annotated[
        Path | None,
        Option(
            metavar="IN",
            help="Labeled documents to calibrate the scores on, or to stop a network early.",
        ),
    ] = None,
    seeds: Annotated[
        Path | None,
        Option(metavar="FILE", help="A table (head, relation, tail) of a few example pairs."),
    ] = None,
    kb: Annotated[
        Path | None, Option(metavar="FILE", help="A table (head, relation, tail) of known facts.")
    ] = None,
    aliases: Aliases = None,
    held_out: Annotated[
        float | None,
        Option(metavar="P", help="The share of --kb to hold out and score the model on."),
    ] = None,
    clusters: Annotated[
        Path | None,
        Option(metavar="DIR", help="A folder from `discover`, with names in its clusters.csv."),
    ] = None,
    train_ner: Annotated[
        bool, Option("--train-ner", help="Always learn the labeled mentions, and set doc.ents.")
    ] = False,
    distill: Annotated[
        bool,
        Option("--distill", help="Let a network learn from the default learner's predictions."),
    ] = False,
    **options: Unpack[BuildOptions],
) -> None:
    """Train a pipeline from labels, rules, example pairs or known facts, and unlabeled text.

    Any setting can be overridden, as in --components.relation_candidates.sentence_window 1.
    """
    paths, options["overrides"] = split_arguments(labeled or [], needs_input=False)
    result = spacy_relx.train(
        paths or None,
        output=output,
        unlabeled=unlabeled,
        dev=dev,
        seeds=seeds,
        kb=kb,
        aliases=aliases,
        held_out=held_out,
        clusters=clusters,
        train_ner=train_ner,
        distill=distill,
        **options,
    )
    if (report := result.report) is None:
        ruler: Any = result.nlp.get_pipe("relation_ruler")
        print_table(["relation", "rules"], Counter(rule.label for rule in ruler.rules).items())
        done(
            f"Saved the pipeline in {output}. With --unlabeled, it would learn other phrasings too."
        )
        return
    print(
        f"Learned from {count(report.n_documents, 'document')} ({report.n_labeled:,} labeled), "
        f"with {count(report.n_mentions, 'mention')} and {count(report.n_pairs, 'candidate pair')}."
    )
    if "descriptions" in report.sources:
        print("The examples were inferred from the schema. Check them with `suggest --model`.")
    if len(paths) > 1:
        print(f"The labels are from {', '.join(map(str, paths))}.")
    _print_sources(report)
    if best := report.best_epoch:
        held = "the dev data" if dev else "labels that were set aside"
        print(f"Kept epoch {best.epoch}: F1 {100 * best.f1:.1f} on the candidate pairs of {held}.")
    _print_patterns(report, result.learned_files)
    if report.held_out:
        print_fact_scores(report.held_out, output / "held_out.svg")
    if report.base_coverage is None:
        _print_coverage(report)
    else:
        _print_learned_mentions(report.coverage, report.base_coverage)
    print_skipped(report.skipped)
    done(f"Saved the pipeline in {output}. It reports scores of {report.threshold} and above.")


def _print_sources(report: "FitReport") -> None:
    if set(sources := report.sources) <= {"annotation"}:
        print_table(["relation", "examples"], report.relations.items())
        return
    print("The pairs that each source labeled:")
    names = [*report.relations, *[None] * any(None in own for own in sources.values())]
    rows = [(name or "(unrelated)", *(own[name] for own in sources.values())) for name in names]
    print_table(["relation", *sources], rows)


def _print_patterns(report: "FitReport", files: dict[str, Path]) -> None:
    if not report.learned_rules:
        return
    print(
        f"Patterns learned from the seeds. All are in {files['learned_rules.jsonl']}, for --rules."
    )
    if terms := files.get("learned_terms.csv"):
        print(f"The names that the base pipeline misses are in {terms}, for --terms.")
    rows = [
        (
            number,
            label,
            each.confidence,
            each.n_pairs,
            each.rule.get("path") or each.rule["pattern"],
        )
        for (number, label), own in groupby(
            report.learned_rules, lambda e: (e.round, e.rule["label"])
        )
        for each in islice(own, _SHOWN_PATTERNS)
    ]
    print_table(["round", "relation", "confidence", "pairs", "pattern"], rows)


def _print_coverage(report: "FitReport") -> None:
    if report.n_own_mentions:
        print(
            "The mentions in answers and corrected predictions are those that the pipeline finds, "
            "so they do not show how many it misses."
        )
    if (share := report.coverage.share) is None:
        return
    which = "other labeled" if report.n_own_mentions else "labeled"
    print(f"In raw text, the pipeline finds {share:.0%} of the {which} mentions itself.")
    rows = []
    for name, total in sorted(report.coverage.marked.items()):
        sources = [base for base, own in report.type_map.items() if own == name]
        found = report.coverage.found[name] / total
        rows.append((name or "(none)", total, found, ", ".join(sources) or name))
    print_table(["mention type", "labeled", "found %", "read from"], rows)


def _print_learned_mentions(learned: "Coverage", base: "Coverage") -> None:
    if learned.share is None:
        print("Learned to find the labeled mentions. They are too few to hold some out for a test.")
        return
    print(
        f"Learned to find the mentions. In held-out text, the pipeline finds {learned.share:.0%} "
        f"of the labeled mentions, and the base pipeline {base.share:.0%}."
    )
    rows = [
        (name or "(none)", total, learned.found[name] / total, base.found[name] / total)
        for name, total in learned.marked.items()
        if total
    ]
    print_table(["mention type", "held out", "found %", "by the base %"], rows)
