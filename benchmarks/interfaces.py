"""Times every interface on a small and a large input, against the base pipeline in the same run.

Times are of the processor, on one thread. The two sides take turns, or run at once, so that a
busy machine slows both alike. The model is trained on CoNLL04, once for all the parts.
"""

import compileall
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import spacy
import srsly
from spacy.language import Language
from threadpoolctl import threadpool_limits

import spacy_relx
from spacy_relx.api.models import load_model
from spacy_relx.corpus.running import by_length
from spacy_relx.pipeline.cleaner import is_ours, is_text_pipe

from . import corpora
from .accuracy import Figures
from .speed import Cost, measure, measure_python

BASE = "en_core_web_md"
SHORT_WORDS, N_LOADS = 20, 3
RELX = "-m", "spacy", "relx"

# Batches of 20,000 characters, as in `extract`, are quicker than spaCy's default of 256 texts.
BASE_ALONE = f"""
import sys, spacy, srsly
nlp, batch = spacy.load("{BASE}"), []
for record in srsly.read_jsonl(sys.argv[1]):
    batch.append(record["text"])
    if sum(map(len, batch)) >= 20_000:
        list(nlp.pipe(batch))
        batch = []
list(nlp.pipe(batch))
"""
LOAD = """
import sys, time, spacy
start = time.process_time()
nlp = spacy.load(sys.argv[1])
loaded = time.process_time()
nlp("Janet Cole, a banker, works for Halden Bank in Oslo.")
print(loaded - start, time.process_time() - start)
"""
# All that `review` does before it prints its link, but for opening the port.
START_REVIEW = """
import sys, spacy_relx.reviewing.server.app
with spacy_relx.ReviewSession(sys.argv[1], project=sys.argv[2]) as session:
    session.status()
"""


def everything() -> Figures:
    for part in (calls, load, rules, extract, commands):
        yield from part()


def calls() -> Figures:
    """Time `nlp(text)` and `nlp.pipe`. Every CoNLL04 sentence holds a relation."""
    sentences = [record["text"] for record in corpora.conll04("test")]
    short = [text for text in sentences if len(text.split()) <= SHORT_WORDS]
    long = [text for text in sentences if len(text.split()) > SHORT_WORDS]
    articles = [record["text"] for record in corpora.read("redocred/test_revised.json")[:200]]
    for name, texts in (("short", short), ("long", long)):
        figure = _in_turns(lambda side, batch: list(map(side, batch)), texts)
        yield f"`nlp(sentence)`, {len(texts)} {name} sentences", figure
    for name, texts in (("sentences", sentences), ("articles", articles)):
        figure = _in_turns(lambda side, batch: list(side.pipe(batch)), texts, 20_000)
        yield f"`nlp.pipe`, {len(texts)} {name}", figure


def load() -> Figures:
    """Time `spacy.load` in fresh processes, and with the first call, which may load more."""
    sides = [("-c", LOAD, name) for name in (_model(), BASE)]
    runs = [[cost.output.split()[:2] for cost in _at_once(*sides)] for _ in range(N_LOADS)]
    for column, name in enumerate(("`spacy.load`", "`spacy.load` and the first call")):
        ours, base = (statistics.median(float(run[n][column]) for run in runs) for n in (0, 1))
        yield name, _ratio(ours, base)


def rules() -> Figures:
    """Time the built-in rules with the linker and the candidates, component by component."""
    nlp = load_model(BASE, rules="builtin")
    warm_up(nlp)
    sentences = [record["text"] for record in corpora.conll04("test")]
    for name, texts in (("sentences", sentences), ("Wikinews articles", corpora.wikinews()[1::2])):
        times = times_of_components(nlp, texts)
        ours = sum(times[key] for key, pipe in nlp.pipeline if is_ours(pipe))
        cleaning = sum(times[key] for key, pipe in nlp.pipeline if is_text_pipe(pipe))
        figure = _ratio(ours - cleaning, times.total() - ours, digits=3)
        yield f"The built-in rules and the linker, {len(texts)} {name}", figure


def extract() -> Figures:
    """Time the whole command, from starting Python to the written output."""
    news = corpora.wikinews()
    for texts in (news[-5:], news):
        source = _saved(f"news-{len(texts)}", [{"text": text} for text in texts])
        command = *RELX, "extract", _model(), source, "-o"
        base, plain, fast = _at_once(
            ("-c", BASE_ALONE, source),
            (*command, source.with_suffix(".plain.jsonl")),
            (*command, source.with_suffix(".fast.jsonl"), "--fast"),
        )
        yield f"`extract`, {len(texts)} Wikinews articles", _cost(plain, base)
        yield f"`extract --fast`, {len(texts)} Wikinews articles", _cost(fast, base)


def commands() -> Figures:
    """Time the other commands against a script that only parses the same sentences."""
    model, labeled = _model(), [*corpora.conll04("test"), *corpora.conll04("dev")]
    for records in (labeled[:50], [*labeled, *corpora.conll04("train")[:481]]):
        gold = _saved(f"gold-{len(records)}", records)
        text = _saved(f"text-{len(records)}", [{"text": record["text"]} for record in records])
        (out := _folder() / str(len(records))).mkdir()
        one_run = "--configs", "default", "--shares", "1", "--draws", "1"
        base = measure_python("-c", BASE_ALONE, text)
        for name, *words in (
            ("train", gold, "-o", out / "model"),
            ("discover", text, "-o", out / "clusters"),
            ("evaluate", model, gold),
            ("check", gold),
            ("suggest", text, "--n", "20", "-o", out / "suggested.jsonl"),
            ("compare", gold, *one_run, "-o", out / "compared"),
            ("convert", gold, "-o", out / "gold.spacy"),
            ("facts", gold, "-o", out / "facts.csv"),
        ):
            yield f"`{name}`, {len(records):,} sentences", _cost(measure(name, *words), base)
        review = measure_python("-c", START_REVIEW, text, out / "review")
        yield f"The start of `review`, {len(records):,} sentences", _cost(review, base)
    nothing = measure_python("-c", BASE_ALONE, _saved("nothing", []))
    yield "`init`", _cost(measure("init", _folder() / "project"), nothing)


@cache
def _temporary() -> tempfile.TemporaryDirectory:
    # An installed package has its bytecode, whatever PYTHONDONTWRITEBYTECODE says.
    compileall.compile_dir(Path(spacy_relx.__file__).parent, quiet=1)
    return tempfile.TemporaryDirectory()


def _folder() -> Path:
    return Path(_temporary().name)


@cache
def _model() -> Path:
    measure("train", _saved("train", corpora.conll04("train")), "-o", _folder() / "model")
    return _folder() / "model"


def _saved(name: str, records: list[dict]) -> Path:
    srsly.write_jsonl(path := _folder() / f"{name}.jsonl", records)
    return path


def _at_once(*commands: Sequence[str | Path]) -> list[Cost]:
    with ThreadPoolExecutor(len(commands)) as pool:
        return list(pool.map(lambda words: measure_python(*words), commands))


def _in_turns(run: Callable, texts: Sequence[str], characters: int = 1_000) -> str:
    """Give batches of texts to the model and the base in turn. Neither has seen them."""
    sides, times = [spacy.load(name) for name in (_model(), BASE)], [0.0, 0.0]
    with threadpool_limits(1):
        for side in sides:
            warm_up(side)
        for batch in by_length(texts, len, characters):
            for number, side in enumerate(sides):
                start = time.process_time()
                run(side, batch)
                times[number] += time.process_time() - start
    return _ratio(*times)


def warm_up(nlp: Language) -> None:
    """Have a pipeline load WordNet's indexes and the language identifier, which it does once."""
    foreign = "Janet Cole gründete Quillon Labs."
    list(nlp.pipe([foreign, *(record["text"] for record in corpora.conll04("dev")[:50])]))


def times_of_components(nlp: Language, texts: Sequence[str]) -> Counter[str]:
    times = Counter[str]()
    with threadpool_limits(1):
        for docs in by_length(texts, len):
            for name, pipe in (("tokenizer", nlp.tokenizer), *nlp.pipeline):
                start = time.process_time()
                docs = list(pipe.pipe(docs))
                times[name] += time.process_time() - start
    return times


def _ratio(ours: float, base: float, digits: int = 2) -> str:
    return f"{ours / base:.{digits}f} ({ours:.2f} s ÷ {base:.2f} s)"


def _cost(ours: Cost, base: Cost) -> str:
    return f"{_ratio(ours.seconds, base.seconds)}, {ours.gigabytes:.2f} GB"
