"""Write the manual's tables of options from the commands' own declarations.

Run this after changing a command in `spacy_relx/cli`. A test fails until you have.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import typer

from spacy_relx.cli import app

PAGE = Path(__file__).parent.parent / "docs" / "commands.md"
COMMANDS = typer.main.get_command(app).commands
# Everything between these two comments is written here.
SECTION = re.compile(r"^(<!-- command: (\S+) -->\n).*?^(<!-- end -->\n)", re.MULTILINE | re.DOTALL)
#: An option that this many commands declare alike stands once, in the section "shared".
MIN_SHARING = 4

Row = tuple[str, str, str]


def usage(parameter: Any) -> str:
    """Return an argument or an option as a user types it."""
    if parameter.param_type_name == "argument":
        return parameter.metavar + "..." * (parameter.nargs < 0)
    flag = (
        (parameter.secondary_opts or parameter.opts)[0] if parameter.default else parameter.opts[0]
    )
    return flag if parameter.is_flag else f"{flag} {parameter.metavar}"


def row(parameter: Any) -> Row:
    """Return a parameter's usage, default and meaning."""
    meaning, default = parameter.help.replace("\\[", "["), ""
    if isinstance(parameter.show_default, str):
        default = parameter.show_default
    elif getattr(parameter, "secondary_opts", None):
        return f"`{parameter.opts[0]}`, `{usage(parameter)}`", "on", meaning
    elif parameter.default is not None and parameter.default is not False:
        default = str(parameter.default)
    return f"`{usage(parameter)}`", default, meaning


def shared_options() -> dict[Row, list[str]]:
    """Return the options that many commands have, each with the names of those."""
    users = defaultdict(list)
    for name, command in COMMANDS.items():
        for parameter in command.params:
            if parameter.param_type_name == "option":
                users[row(parameter)].append(name)
    return {each: names for each, names in users.items() if len(names) >= MIN_SHARING}


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """Return a Markdown table."""
    lines = [list(header), *([cell.replace("|", "\\|") for cell in cells] for cells in rows)]
    lines.insert(1, ["---"] * len(lines[0]))
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def section(name: str) -> str:
    """Return a command's synopsis and the table of its own options, or the shared table."""
    shared, header = shared_options(), ["Option", "Default", "Meaning"]
    if name == "shared":
        rows = [(*each, ", ".join(names)) for each, names in shared.items()]
        return table([*header, "Commands"], rows)
    parameters = sorted(COMMANDS[name].params, key=lambda each: each.param_type_name)
    synopsis = [
        usage(each) if each.required else f"[{usage(each)}]"
        for each in parameters
        if each.required or each.param_type_name == "argument"
    ]
    rows = [each for each in map(row, parameters) if each not in shared]
    return (
        f"{COMMANDS[name].help.splitlines()[0]}\n\n"
        f"```sh\npython -m spacy relx {name} {' '.join(synopsis)}\n```\n\n{table(header, rows)}"
    )


def generated() -> dict[Path, str]:
    """Return the text that the page should have."""
    text = PAGE.read_text(encoding="utf-8")
    return {PAGE: SECTION.sub(lambda found: found[1] + section(found[2]) + found[3], text)}


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
