"""The package has no import cycle."""

from graphlib import TopologicalSorter

import grimp


def test_no_module_imports_itself_by_way_of_others():
    """Imports inside functions and under TYPE_CHECKING count too."""
    graph = grimp.build_graph("spacy_relx", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # raises, and names the cycle
    assert order.index("spacy_relx.errors") < order.index("spacy_relx")
