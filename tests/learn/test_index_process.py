"""faiss runs in a process of its own, since it aborts on macOS in one that has PyTorch."""

import sys

import numpy as np
import psutil
import pytest

from spacy_relx.errors import WorkerError
from spacy_relx.learn.neighbors import SKETCH_WIDTH, Index
from spacy_relx.learn.vectors import unit_rows

SKETCHES = unit_rows(np.random.default_rng(0).standard_normal((200, SKETCH_WIDTH), "f4"))


def test_no_process_has_both_faiss_and_pytorch_and_none_is_left_behind():
    index = Index(SKETCHES, len(SKETCHES))
    index.add(SKETCHES)
    assert index.search(SKETCHES, 1)[0].ravel().tolist() == list(range(len(SKETCHES)))
    assert "faiss" not in sys.modules
    process = psutil.Process(index._process.pid)
    if psutil.LINUX:
        libraries = " ".join(each.path for each in process.memory_maps())
        assert "faiss" in libraries and "torch" not in libraries
    del index
    assert not process.is_running()


def test_a_killed_index_is_an_error_and_no_hang():
    index = Index(SKETCHES, len(SKETCHES))
    index._process.kill()
    with pytest.raises(WorkerError, match="ended with status"):
        index.add(SKETCHES)
