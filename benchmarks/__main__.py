"""Measure the figures in the docs: `python -m benchmarks NAME...`."""

import argparse
import warnings

from . import (
    ablation,
    accuracy,
    asking,
    assets,
    documents,
    documents_ablation,
    documents_speed,
    encoder,
    facts,
    interfaces,
    linking,
    llm,
    methods,
    modality,
    neural,
    ordinary,
    peers,
    qualifiers,
    reproduce,
    review,
    scale,
    speed,
    transformer,
    weak,
)

BENCHMARKS = {
    "documents": documents.everything,
    "documents-ask": documents.asked,
    "documents-rules": documents.builtin_rules,
    "ask-speed": asking.speed,
    "ask-memory": asking.memory,
    "ask-conll04": asking.conll04,
    "ask-llm": llm.simulated,
    "judges": asking.judges,
    "documents-speed": documents_speed.everything,
    "documents-ablation": documents_ablation.ablation,
    "conll04": accuracy.conll04,
    "conll04-raw": accuracy.conll04_raw,
    "conll04-discovery": accuracy.conll04_discovery,
    "semeval": encoder.semeval,
    "scierc": accuracy.scierc,
    "fewrel": accuracy.fewrel,
    "learner-ablation": ablation.ablation,
    "learner-ablation-encoder": ablation.with_encoder,
    "interfaces": interfaces.everything,
    "interfaces-calls": interfaces.calls,
    "interfaces-load": interfaces.load,
    "interfaces-rules": interfaces.rules,
    "interfaces-extract": interfaces.extract,
    "interfaces-commands": interfaces.commands,
    "encoder-conll04": encoder.conll04,
    "encoder-fewrel": encoder.fewrel,
    "descriptions-conll04": encoder.conll04_descriptions,
    "descriptions-fewrel": encoder.fewrel_descriptions,
    "encoder-models": encoder.models,
    "encoder-speed": speed.encoder,
    "encoder-memory": speed.encoder_memory,
    "builtin-rules": weak.builtin_rules,
    "weak-conll04": weak.conll04,
    "gids": weak.gids,
    "nyt": weak.nyt,
    "alignment": weak.alignment,
    "modality": modality.recall,
    "modality-wikinews": modality.wikinews,
    "language": modality.language,
    "hard-cases": ordinary.hard_cases,
    "hard-cases-verified": ordinary.verified,
    "lists": ordinary.lists,
    "wrapped": ordinary.wrapped,
    "names": linking.names,
    "pronouns": linking.pronouns,
    "extract-processes": scale.processes,
    "extract-fast": scale.fast_accuracy,
    "extract-memory": scale.extract_memory,
    "long-document": scale.long_document,
    "fit-scale": scale.fit,
    "transformer": transformer.low_precision,
    "second-train": scale.second_train,
    "peers": peers.compare,
    "facts": facts.scale,
    "hyperred": qualifiers.hyperred,
    "qualifiers-speed": qualifiers.speed,
    "neural-semeval": neural.semeval,
    "neural-transformer": neural.transformer,
    "neural-conll04": neural.conll04,
    "neural-gids": neural.gids,
    "neural-joint": neural.joint,
    "neural-student": neural.student,
    "review-answers": review.answers,
    "review-audits": review.audits,
    "review-speed": review.speed,
    "review-memory": review.memory,
    "review-kills": review.kills,
    "methods": methods.supervised,
    "methods-discovery": methods.discovery,
    "methods-speed": speed.methods,
    "proteins": methods.proteins,
    "additions": methods.additions,
    "cluster-counts": methods.cluster_counts,
    "learning-curves": reproduce.learning_curves,
    "ablations": reproduce.ablations,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "names",
        nargs="+",
        choices=["verify", *BENCHMARKS],
        metavar="NAME",
        help=f"verify, which only checks the corpora, or {', '.join(BENCHMARKS)}",
    )
    names = parser.parse_args().names
    assets.verify()
    warnings.simplefilter("ignore")
    for name in names:
        for figure, value in BENCHMARKS[name]() if name != "verify" else ():
            print(f"{figure:<72}{value}", flush=True)


main()
