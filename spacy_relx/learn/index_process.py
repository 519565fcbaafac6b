"""Holds a faiss index for `neighbors.Index` in a process of its own, and passes its messages.

faiss and PyTorch each bring an OpenMP runtime, and on macOS a process that has both aborts. spaCy
imports PyTorch wherever that is installed. So this file runs as a script of its own, and must
import nothing from this package.
"""

import io
import signal
import sys
from typing import IO, Any

import numpy as np

N_PROBES = 16


def send(pipe: IO[bytes], **arrays: Any) -> None:
    np.savez(packed := io.BytesIO(), **arrays)
    pipe.write(packed.tell().to_bytes(8))
    pipe.write(packed.getbuffer())
    pipe.flush()


def receive(pipe: IO[bytes]) -> dict[str, np.ndarray]:
    """Return the next message. Raise EOFError if the other process has ended."""
    size = int.from_bytes(pipe.read(8))
    if not size or len(content := pipe.read(size)) < size:
        raise EOFError
    return dict(np.load(io.BytesIO(content), allow_pickle=False))


def serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    """Train on the first message, then add or search for each further one."""
    import faiss

    first = receive(requests)
    width = first["sample"].shape[1]
    kind = f"IVF{first['n_cells']},PQ{width // 2}x4fsr"
    index: Any = faiss.index_factory(width, kind, faiss.METRIC_INNER_PRODUCT)
    for k_means in (index.cp, index.pq.cp):
        k_means.niter, k_means.min_points_per_centroid = 6, 1
    index.nprobe = min(N_PROBES, index.nlist)  # with more, faiss returns nonsense
    index.train(first.pop("sample"))
    send(replies)
    while request := receive(requests):
        if "count" in request:
            similarities, rows = index.search(request["sketches"], int(request["count"]))
            send(replies, similarities=similarities, rows=rows)
        else:
            index.add(request["sketches"])
            send(replies)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to deal with
    try:
        serve(sys.stdin.buffer, sys.stdout.buffer)
    except (EOFError, BrokenPipeError):
        sys.exit()  # the parent has ended
