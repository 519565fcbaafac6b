"""Corpus readers for `spacy train`, which take every format and every source of labels."""

from collections.abc import Callable, Iterator
from functools import cache

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training import Example

from ..corpus.copying import copy_item
from ..corpus.parsing import Resources
from ..corpus.running import words_and_spaces
from ..doc import storage
from ..errors import ConfigError
from ..formats.pieces import in_pieces
from ..formats.sources import Reader
from ..labeling.tables import Tables
from ..pipeline.candidates import RelationCandidates
from ..pipeline.network import Network
from .fitting import corpus_for

ExampleReader = Callable[[Language], Iterator[Example]]


def training_corpus(labeled: str | None, unlabeled: str | None, kb: str | None) -> ExampleReader:
    """Parsed once, and cut into the passages that `fit` would train the last network on."""

    @cache
    def read(nlp: Language) -> list[Example]:
        if not (networks := [pipe for _, pipe in nlp.components if isinstance(pipe, Network)]):
            raise ConfigError("This reader is for a pipeline with neural_rel or joint_rel_tagger.")
        if not (labeled or (unlabeled and kb)):
            raise ConfigError("Give --paths.train, or --paths.unlabeled with --paths.kb.")
        network, tables = networks[-1], Tables(kb=kb)
        skip, resources = network.candidates.disabled_on_purpose, Resources(cache=True)
        with corpus_for(
            [network], labeled, unlabeled, None, Reader(), skip, resources, tables
        ) as corpus:
            packed = DocBin(store_user_data=True, docs=network.passages(corpus)[0]).to_bytes()
        # Unpacked only now, as the vocabulary forgets the strings of a corpus.
        passages = DocBin(store_user_data=True).from_bytes(packed).get_docs(nlp.vocab)
        return list(map(network.example, passages))

    return lambda nlp: iter(read(nlp))


def scoring_corpus(path: str | None, mentions: str) -> ExampleReader:
    """mentions: "given" hands the pipeline the gold mentions, and "predicted" only the text."""

    def read(nlp: Language) -> Iterator[Example]:
        if path is None:
            raise ConfigError(
                "Give --paths.dev: labeled documents, by which to choose the best model."
            )
        candidates = RelationCandidates.of(nlp)
        for item in in_pieces(Reader().read(path), nlp.max_length):
            gold = copy_item(candidates.finder, item)
            doc = (
                copy_item(candidates.finder, item)
                if mentions == "given"
                else Doc(nlp.vocab, *words_and_spaces(gold))
            )
            storage.clear_relations(doc)
            yield Example(doc, gold)

    return read
