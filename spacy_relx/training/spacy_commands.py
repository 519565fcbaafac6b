"""Training through spaCy's own commands: a learner's `initialize`, and the corpus readers."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training import Example

from ..corpus.copying import copy_item
from ..corpus.parsing import Resources
from ..corpus.running import words_and_spaces
from ..doc import storage
from ..errors import ConfigError
from ..formats.docs import DocItem
from ..formats.pieces import in_pieces
from ..formats.sources import Reader
from ..labeling.tables import Tables
from ..pipeline.candidates import RelationCandidates
from ..pipeline.learner import PairLearner
from ..pipeline.network import Network
from .fitting import fit_pipeline, labeled_corpus, with_teacher
from .inputs import Components, TrainingData

ExampleReader = Callable[[Language], Iterator[Example]]

# What `Language.initialize` passes when it was given no examples.
_DUMMY_TEXT = "x y z"


def initialize_learner(
    learner: PairLearner,
    examples: Iterable[Example],
    labeled: str | None,
    unlabeled: str | None,
    *,
    seeds: str | None,
    kb: str | None,
    aliases: str | None,
) -> None:
    """Fit a learner on the file `labeled`, or on the examples if there is none."""
    docs = [each.reference for each in examples if each.reference.text.strip() != _DUMMY_TEXT]
    items = [DocItem(d, f"example {n}", n, storage.is_labeled(d)) for n, d in enumerate(docs)]
    data = TrainingData(labeled or items, unlabeled, tables=Tables(seeds, kb, aliases))
    skip = learner.candidates.disabled_on_purpose
    fit_pipeline(learner.nlp, data, Resources(cache=True), skip=skip, only=learner)


def training_corpus(labeled: str | None, unlabeled: str | None, kb: str | None) -> ExampleReader:
    """Return a reader of the passages that `fit` would train the pipeline's last network on.

    The text is parsed only once, however many epochs read it.
    """

    @cache
    def read(nlp: Language) -> list[Example]:
        if not (networks := [pipe for _, pipe in nlp.components if isinstance(pipe, Network)]):
            raise ConfigError("This reader is for a pipeline with neural_rel or joint_rel_tagger.")
        if not (labeled or (unlabeled and kb)):
            raise ConfigError("Give --paths.train, or --paths.unlabeled with --paths.kb.")
        network, data = networks[-1], TrainingData(labeled, unlabeled, tables=Tables(kb=kb))
        components = Components([network], skip=network.candidates.disabled_on_purpose)
        with labeled_corpus(components, data, Resources(cache=True)) as loaded:
            supervision = with_teacher(network, loaded.corpus, loaded.supervision)
            passages, _ = network.passages(loaded.corpus, supervision)
            packed = DocBin(store_user_data=True, docs=passages).to_bytes()
        # They are unpacked only now, as the vocabulary forgets the strings of a corpus.
        docs = DocBin(store_user_data=True).from_bytes(packed).get_docs(nlp.vocab)
        return list(map(network.example, docs))

    return lambda nlp: iter(read(nlp))


def scoring_corpus(path: str | None, mentions: str) -> ExampleReader:
    """Return a reader of labeled documents to score a pipeline on.

    mentions: "given" hands the pipeline the gold mentions, and "predicted" only the text.
    """

    def read(nlp: Language) -> Iterator[Example]:
        if path is None:
            raise ConfigError(
                "Give --paths.dev: labeled documents, by which to choose the best model."
            )
        finder = RelationCandidates.of(nlp).finder
        for item in in_pieces(Reader().read(path), nlp.max_length):
            gold = copy_item(finder, item)
            if mentions == "given":
                doc = copy_item(finder, item)
            else:
                doc = Doc(nlp.vocab, *words_and_spaces(gold))
            storage.clear_relations(doc)
            yield Example(doc, gold)

    return read
