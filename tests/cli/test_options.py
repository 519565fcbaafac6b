"""The shared options: one declaration serves each command and its Python twin."""

import inspect
from dataclasses import fields
from pathlib import Path
from typing import Unpack

import pytest
import typer
from typer.testing import CliRunner

import spacy_relx
from spacy_relx.api.building import Recipe
from spacy_relx.cli import app
from spacy_relx.config.options import OPTIONS, RecipeOptions, with_shared_options
from spacy_relx.errors import ConfigError

COMMANDS = typer.main.get_command(app).commands
TWINS = {"evaluate": "evaluate_facts"}


@pytest.mark.parametrize("name", sorted(COMMANDS.keys() - {"init"}))
def test_a_command_and_its_twin_agree_on_defaults_and_help(name):
    twin = getattr(spacy_relx, TWINS.get(name, name))
    keywords = inspect.signature(twin).parameters
    flags = [flag for flag in COMMANDS[name].params if f"\n{flag.name}: " in twin.__doc__]
    shared = [flag for flag in flags if flag.name in OPTIONS and flag.help in twin.__doc__]
    assert {"format", "skip_damaged"} <= {flag.name for flag in shared}
    for flag in shared:
        assert flag.default == keywords[flag.name].default == OPTIONS[flag.name].default


def test_an_option_has_one_kind_of_value_in_all_commands():
    metavars = {}
    for command in COMMANDS.values():
        for flag in command.params:
            assert flag.help or flag.name == "help", flag.name
            if flag.param_type_name == "option" and not flag.is_flag and flag.name != "output":
                assert flag.metavar, flag.name
                assert metavars.setdefault(flag.name, flag.metavar) == flag.metavar, flag.name


@pytest.mark.parametrize("name", ["ask", "check", "compare", "discover"])
def test_overrides_alone_are_no_input(name, tmp_path):
    words = [name, "--paths.base", "blank:en", "--output", str(tmp_path / "out.json")]
    result = CliRunner().invoke(app, words)
    assert result.exit_code == 1 and "Name a file or folder to read." in result.output


def test_a_misspelt_keyword_is_named_with_the_nearest_one(tmp_path):
    with pytest.raises(TypeError, match=r"train\(\) has no option 'skip_damage'.*'skip_damaged'"):
        spacy_relx.train("a.jsonl", output=tmp_path / "model", skip_damage=True)
    with pytest.raises(TypeError, match=r"convert\(\) has no option 'n_process'"):
        spacy_relx.convert("a.jsonl", output=tmp_path / "b.jsonl", n_process=2)


@pytest.mark.parametrize("option", [{"n_process": 0}, {"n_process": "many"}, {"text_column": 3}])
def test_a_bad_value_is_refused_before_anything_is_read(option, tmp_path):
    ((name, value),) = option.items()
    with pytest.raises(ConfigError, match=f"`{name}` must be .*, not {value!r}"):
        spacy_relx.extract("no_model", "no_file", output=tmp_path / "a.csv", **option)


def test_good_values_arrive_as_they_were_given():
    @with_shared_options
    def echo(**options: Unpack[RecipeOptions]):
        return options

    given = {"base": "blank:en", "schema": Path("a.yml"), "rules": iter(["builtin"]), "seed": None}
    assert echo(**given) == given


def test_a_recipe_has_a_field_for_each_of_its_options():
    assert {field.name for field in fields(Recipe)} == {*RecipeOptions.__annotations__, "verifies"}
