"""Identifies types of files and result folders, and makes the error for a failed write."""

from pathlib import Path

from ..errors import OutputError

# The entries by which the output folders of `train`, `discover`, `compare` and others are known.
MODEL_MARKERS = (
    "label_propagation_rel/state.json",
    "relation_classifier/state.json",
    "neural_rel/state.json",
    "joint_rel_tagger/state.json",
    "relation_ruler/ruler.json",
)
DISCOVERY_MARKER = "model/spectral_rel_clusterer/state.json"
COMPARISON_MARKER = "curves.svg"
NEO4J_MARKER = ".relx-neo4j"
REVIEW_MARKER = "review.sqlite"


def suffix_of(path: Path) -> str:
    """Return the extension that shows a file's type: ".json" for "dev.JSON.gz"."""
    name = path.name.lower().removesuffix(".gz")
    return ".apf.xml" if name.endswith(".apf.xml") else Path(name).suffix


def cannot_write(error: Exception, path: Path, advice: str = "") -> OutputError:
    cause = getattr(error, "strerror", None) or error
    return OutputError(f"Cannot write here: {cause}.{advice}", path)
