import pytest

from benchmarks import assets, corpora


def test_a_missing_or_altered_corpus_stops_the_benchmarks(tmp_path, monkeypatch):
    monkeypatch.setattr(corpora, "DATA", tmp_path)
    (tmp_path / "conll04").mkdir()
    (tmp_path / "conll04" / "conll04_dev.json").write_text("[]")
    with pytest.raises(
        SystemExit, match=r"train\.json is missing; .*dev\.json has the wrong checksum"
    ):
        assets.verify()
