"""A component raises its own format version, and still reads what it saved before."""

import json
from dataclasses import replace

import pytest
import spacy

from spacy_relx import RelxError
from spacy_relx.pipeline.candidates import RelationCandidates
from spacy_relx.pipeline.stored import Upgrade

NAME = "relation_candidates"


def test_an_upgrade_migrates_the_state_and_pins_a_setting_once(blank, tmp_path, monkeypatch):
    candidates = blank.add_pipe(NAME)
    candidates.state = replace(candidates.state, symmetric=["met"])
    blank.to_disk(tmp_path / "old")
    upgrade = Upgrade(
        pins={"max_distance": 7},
        state=lambda state: {**state, "symmetric": [*state["symmetric"], "married"]},
    )
    with monkeypatch.context() as patch:
        patch.setattr(RelationCandidates, "upgrades", (*RelationCandidates.upgrades, upgrade))
        old = spacy.load(tmp_path / "old")
        old.to_disk(tmp_path / "new")
        for nlp in (old, spacy.load(tmp_path / "new")):
            assert nlp.get_pipe(NAME).settings.max_distance == 7
            assert nlp.get_pipe(NAME).state.symmetric == ["met", "married"]
        assert spacy.blank("en").add_pipe(NAME).settings.max_distance == 30
    before, after = (
        json.loads((tmp_path / folder / NAME / "state.json").read_text())["format_version"]
        for folder in ("old", "new")
    )
    assert after == before + 1
    with pytest.raises(RelxError, match="upgrade spacy-relx"):
        spacy.load(tmp_path / "new")
