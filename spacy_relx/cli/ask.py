"""The `ask` command: its arguments, and the summary that it prints."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Unpack

from typer import Option

import spacy_relx

from ..config.components import ACCURATE_BASE
from ..config.options import OPTIONS, FitOptions
from ..config.settings.judge import LLM_BUDGET, LLM_TIMEOUT
from ..util.words import count
from .console import done, print_skipped, print_table
from .options import (
    THRESHOLD_HELP,
    InputsAndOverrides,
    Terms,
    output_option,
    split_arguments,
    with_shared_flags,
)

_OUTPUT_HELP = "A table, graph or page as from `facts`, such as .xlsx or .html; or .jsonl records."
_FOR_HELP = 'A relation to find, as in "acquired: \\[ORG] bought \\[ORG]". Repeat it for each.'
_OPTIMIZE_HELP = "What to favor. With efficiency, the judge and the default base are smaller."
_LLM_HELP = "An OpenAI-compatible endpoint, which is sent the sentences of doubtful claims."


@with_shared_flags()
def command(
    source: InputsAndOverrides,
    output: Annotated[Path, output_option("OUT", _OUTPUT_HELP)],
    questions: Annotated[
        list[str] | None, Option("--for", metavar="SENTENCE", help=_FOR_HELP)
    ] = None,
    schema: Annotated[Path | None, Option(metavar="FILE", help=OPTIONS["schema"].help)] = None,
    threshold: Annotated[
        float | None,
        Option(metavar="P", help=THRESHOLD_HELP, show_default="0.5, or 0.35 with --llm"),
    ] = None,
    save: Annotated[
        Path | None,
        Option(metavar="MODEL", help="A folder in which to keep the pipeline, for `extract`."),
    ] = None,
    terms: Terms = None,
    base: Annotated[
        str | None, Option(metavar="NAME", help=OPTIONS["base"].help, show_default=ACCURATE_BASE)
    ] = None,
    optimize: Annotated[
        str,
        Option(metavar="efficiency|accuracy", help=_OPTIMIZE_HELP),
    ] = "accuracy",
    llm: Annotated[str | None, Option(metavar="URL", help=_LLM_HELP)] = None,
    llm_model: Annotated[
        str | None, Option(metavar="NAME", help="The chat model at that endpoint.")
    ] = None,
    llm_budget: Annotated[
        int, Option(metavar="N", help="The most questions to put to the LLM.")
    ] = LLM_BUDGET,
    llm_timeout: Annotated[
        float, Option(metavar="SECONDS", help="How long to wait for each of its replies.")
    ] = LLM_TIMEOUT,
    **options: Unpack[FitOptions],
) -> None:
    """Find facts with no labels: those that you put into words, or thirty everyday kinds."""
    paths, overrides = split_arguments(source)
    answer = spacy_relx.ask(
        paths,
        output=output,
        questions=questions or (),
        schema=schema,
        threshold=threshold,
        save=save,
        terms=terms,
        base=base,
        optimize=optimize,
        llm=llm,
        llm_model=llm_model,
        llm_budget=llm_budget,
        llm_timeout=llm_timeout,
        overrides=overrides,
        **options,
    )
    found = answer.extraction
    print(f"{count(found.n_documents, 'document')}, {count(found.n_pairs, 'candidate pair')}.")
    counts = {"found": found.relations}
    if answer.facts is not None:  # several sentences may state one fact
        counts["facts"] = Counter(label for label, _ in answer.facts.counts.elements())
    rows = [
        (label, claim, *(each[label] for each in counts.values()))
        for label, claim in answer.claims.items()
    ]
    print_table(["relation", "claim", *counts], rows)
    if answer.llm_calls:
        print_table(["questions to the LLM", "number"], answer.llm_calls.most_common())
    print_skipped(found.skipped)
    if answer.facts is None:
        done(f"Wrote {count(found.relations.total(), 'relation')} to {output}.")
    else:
        print_skipped(answer.facts.skipped)
        done(f"Wrote {count(len(answer.facts), 'fact')} to {output}.")
