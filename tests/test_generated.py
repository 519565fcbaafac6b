"""The files that scripts write are up to date."""

from dataclasses import is_dataclass

import pytest

from scripts import write_commands, write_network_configs, write_settings
from spacy_relx.config.components import SETTINGS
from spacy_relx.config.settings.sources import SourcesSettings


@pytest.mark.parametrize("script", [write_commands, write_network_configs, write_settings])
def test_the_script_would_change_nothing(script):
    files = script.generated()
    stale = [path.name for path, text in files.items() if path.read_text("utf-8") != text]
    assert files and not stale, f"Run `python {script.__name__.replace('.', '/')}.py`."


def test_the_manual_has_a_table_for_every_class_of_settings():
    manual = "".join(page.read_text("utf-8") for page in write_settings.ROOT.glob("docs/*.md"))
    sections = [*(kind() for kind in SETTINGS.values()), *vars(SourcesSettings()).values()]
    sections += [value for each in sections for value in vars(each).values() if is_dataclass(value)]
    for kind in map(type, sections):
        comment = f"<!-- settings: {kind.__module__.rpartition('.')[2]}:{kind.__name__} -->"
        meanings = write_settings.meanings(kind).values()
        assert all(each in manual for each in meanings), f"Add {comment} to docs/components.md."


def test_the_manual_has_a_section_for_every_command():
    found = write_commands.SECTION.findall(write_commands.PAGE.read_text("utf-8"))
    assert {name for _, name, _ in found} == {"shared", *write_commands.COMMANDS}
