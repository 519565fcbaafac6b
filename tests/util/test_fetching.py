import subprocess
from pathlib import Path

import pytest

from spacy_relx import RelxError
from spacy_relx.api import building
from spacy_relx.util import fetching


@pytest.fixture
def site(monkeypatch, tmp_path):
    """The folder of installed packages, where `spacy download` fails and conda-forge works."""

    def run(command, **options):
        if "create" in command:
            prefix = Path(command[command.index("--prefix") + 1])
            for name in ("xx_tiny/__init__.py", "xx_tiny-1.0.dist-info/METADATA"):
                (prefix / name).parent.mkdir(parents=True)
                (prefix / name).write_text("")
        return subprocess.CompletedProcess(command, int("download" in command))

    monkeypatch.setattr(fetching.subprocess, "run", run)
    monkeypatch.setattr(fetching.sysconfig, "get_path", lambda name: str(tmp_path))
    return tmp_path


def test_conda_forge_is_the_second_choice(site, monkeypatch):
    monkeypatch.setattr(fetching.shutil, "which", lambda name: name)
    fetching.fetch_pipeline("xx_tiny")
    assert sorted(path.name for path in site.iterdir()) == ["xx_tiny", "xx_tiny-1.0.dist-info"]


def test_with_neither_the_error_says_what_was_tried(site, monkeypatch):
    monkeypatch.setattr(fetching.shutil, "which", lambda name: None)
    fetching.fetch_pipeline("en_core_web_md")  # it is there already
    with pytest.raises(RelxError, match=r"spacy download xx_tiny.*micromamba"):
        fetching.fetch_pipeline("xx_tiny")
    assert not list(site.iterdir())


def test_only_the_two_usual_bases_are_fetched_unasked(monkeypatch):
    fetched = []
    monkeypatch.setattr(building, "fetch_pipeline", fetched.append)
    monkeypatch.setattr(building.spacy, "load", lambda name: None)
    monkeypatch.setattr(building, "require", lambda library: None)
    for name in ("en_core_web_md", "en_core_web_trf", "de_core_news_sm", Path("en_core_web_md")):
        building.load_pipeline(name)
    assert fetched == ["en_core_web_md", "en_core_web_trf"]
