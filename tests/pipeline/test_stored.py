"""A component raises its own format version, and still reads what it saved before."""

import json
from dataclasses import replace

import pytest
import spacy

import spacy_relx
from spacy_relx import RelxError
from spacy_relx.pipeline.candidates import RelationCandidates
from spacy_relx.pipeline.stored import Upgrade
from tests.helpers import about_people, fitted, found_in

NAME = "relation_candidates"


def test_an_upgrade_migrates_the_state_and_pins_a_setting_once(blank, tmp_path, monkeypatch):
    candidates = blank.add_pipe(NAME)
    candidates.state = replace(candidates.state, symmetric=["met"])
    blank.to_disk(tmp_path / "old")
    upgrade = Upgrade(
        pins={"max_distance": 7, "of_another_component": 1},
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


LEARNER = "label_propagation_rel"
LABELS = [
    *about_people("{P} founded {F}.", "0 founded 1"),
    *about_people("{P} read about {F}."),
]


@pytest.mark.filterwarnings("ignore::spacy_relx.RelxWarning")
def test_a_retired_setting_is_dropped_from_a_stored_config(blank, tmp_path):
    fitted(blank, LABELS, max_crowd=3_000_000)  # its old default, as in a copy of default.cfg
    blank.to_disk(tmp_path)
    assert "max_crowd" not in (tmp_path / "config.cfg").read_text()
    blank.get_pipe_config(LEARNER)["max_crowd"] = 5
    blank.to_disk(tmp_path)
    assert "max_crowd = 5" in (tmp_path / "config.cfg").read_text()
    loaded = spacy.load(tmp_path)
    assert "max_crowd" not in loaded.get_pipe_config(LEARNER)
    assert found_in(loaded, "[Mira Voss|PERSON] founded [Quillon Labs|ORG].")


def test_choosing_a_retired_setting_is_refused_with_what_to_use(blank):
    with pytest.raises(RelxError, match=r"`max_crowd` no longer exists.*max_unlabeled"):
        fitted(blank, LABELS, max_crowd=5)
    with pytest.raises(RelxError, match=r"`max_crowd` no longer exists.*max_unlabeled"):
        spacy_relx.build(base="blank:en", overrides={f"components.{LEARNER}.max_crowd": 5})
