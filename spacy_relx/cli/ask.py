"""The `ask` command: its arguments, and the summary that it prints."""

from pathlib import Path
from typing import Annotated, Unpack

from typer import Argument, Option

import spacy_relx

from ..config.options import OPTIONS, FitOptions
from ..config.settings.judge import LLM_BUDGET, LLM_TIMEOUT
from ..errors import ConfigError
from ..util.words import count
from .console import done, print_skipped, print_table
from .options import INPUT_HELP, split_arguments, with_shared_flags

_OUTPUT_HELP = "A table, graph or page as from `facts`, such as .xlsx or .html; or .jsonl records."
_FOR_HELP = 'A relation to find, as in "acquired: \\[ORG] bought \\[ORG]". Repeat it for each.'
_LLM_HELP = "An OpenAI-compatible endpoint, which is sent the sentences of doubtful claims."


@with_shared_flags()
def command(
    words: Annotated[list[str], Argument(metavar="IN", help=INPUT_HELP)],
    output: Annotated[Path, Option("--output", "-o", help=_OUTPUT_HELP)],
    questions: Annotated[
        list[str] | None, Option("--for", metavar="SENTENCE", help=_FOR_HELP)
    ] = None,
    schema: Annotated[Path | None, Option(help=OPTIONS["schema"].help)] = None,
    threshold: Annotated[
        float | None,
        Option(help="The lowest score to report.", show_default="0.5, or 0.35 with --llm"),
    ] = None,
    save: Annotated[
        Path | None, Option(metavar="MODEL", help="Keep the pipeline here, for `extract`.")
    ] = None,
    terms: Annotated[Path | None, Option(help=OPTIONS["terms"].help)] = None,
    base: Annotated[
        str | None, Option(help=OPTIONS["base"].help, show_default="en_core_web_trf")
    ] = None,
    optimize: Annotated[
        str,
        Option(metavar="efficiency|accuracy", help="efficiency uses a smaller judge and base."),
    ] = "accuracy",
    llm: Annotated[str | None, Option(metavar="URL", help=_LLM_HELP)] = None,
    llm_model: Annotated[str | None, Option(metavar="NAME", help="The chat model there.")] = None,
    llm_budget: Annotated[int, Option(help="The most questions to ask it.")] = LLM_BUDGET,
    llm_timeout: Annotated[float, Option(help="Seconds to wait for a reply.")] = LLM_TIMEOUT,
    **options: Unpack[FitOptions],
) -> None:
    """Find facts with no labels: those that you put into words, or thirty everyday kinds."""
    paths, overrides = split_arguments(words)
    if not paths:
        raise ConfigError("Name the files or folders to read.")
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
    rows = [(label, claim, found.relations[label]) for label, claim in answer.claims.items()]
    print_table(["relation", "claim", "found"], rows)
    if answer.llm_calls:
        print_table(["questions to the LLM", "number"], answer.llm_calls.most_common())
    print_skipped(found.skipped)
    if answer.facts is None:
        done(f"Wrote {count(found.relations.total(), 'relation')} to {output}.")
    else:
        print_skipped(answer.facts.skipped)
        done(f"Wrote {count(len(answer.facts), 'fact')} to {output}.")
