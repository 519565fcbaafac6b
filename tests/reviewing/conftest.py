import pytest

import spacy_relx
from tests.reviewing.corpora import corpus


@pytest.fixture
def reopen(tmp_path):
    """Opens the test's project, after closing it if it is open."""
    sessions = []

    def open_project(source=None, base="blank:en", **options):
        while sessions:
            sessions.pop().close()
        source = corpus() if source is None else source
        project = tmp_path / "project"
        sessions.append(spacy_relx.ReviewSession(source, project=project, base=base, **options))
        return sessions[0]

    yield open_project
    for each in sessions:
        each.close()


@pytest.fixture
def session(reopen):
    return reopen()
