"""The files that scripts write are up to date."""

import pytest

from scripts import write_network_configs, write_settings


@pytest.mark.parametrize("script", [write_network_configs, write_settings])
def test_the_script_would_change_nothing(script):
    files = script.generated()
    stale = [path.name for path, text in files.items() if path.read_text("utf-8") != text]
    assert files and not stale, f"Run `python {script.__name__.replace('.', '/')}.py`."
