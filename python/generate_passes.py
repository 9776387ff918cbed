"""Writes graupel/_passes.py: a typed, documented method for each pass in Passes.td.

Usage: generate_passes.py LLVM-BIN PASSES.td OUTPUT INCLUDE-FOLDER...
"""

import json
import keyword
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any

HEADER = '''"""Generated from the pass definitions. Do not edit."""

from abc import ABC, abstractmethod
from typing import Self


class Passes(ABC):
    """A method for each pass. An option that is None keeps the pass's default."""

    @abstractmethod
    def _run_pass(self, name: str, options: dict[str, object]) -> Self: ...
'''


def identifier(flag: str) -> str:
    name = flag.removeprefix("sdf-").replace("-", "_")
    return name + "_" * keyword.iskeyword(name)


def python_type(option: dict[str, Any]) -> str:
    """Text options take numbers too, as the value of sdf-specialize does."""
    known = {"std::string": "str | float", "bool": "bool", "double": "float", "float": "float"}
    return known.get(option["type"], "int")


def method(definition: dict[str, Any], options: list[dict[str, Any]]) -> str:
    paragraphs = [definition["summary"] + ".", textwrap.dedent(definition["description"]).strip()]
    for option in options:
        default = f" (default: {option['defaultValue']})" if option["defaultValue"] else ""
        paragraphs.append(f"{identifier(option['argument'])}: {option['description']}{default}")
    text = "\n\n".join(filter(None, paragraphs))
    # The loop comes last, so that `tile(128)` reads as it should.
    options = sorted(options, key=lambda option: option["argument"] == "loop")
    names = {option["argument"]: identifier(option["argument"]) for option in options}
    parameters = "".join(
        f", {names[option['argument']]}: {python_type(option)} | None = None" for option in options
    )
    values = ", ".join(f"{flag!r}: {name}" for flag, name in names.items())
    return (
        f"\n    def {identifier(definition['argument'])}(self{parameters}) -> Self:\n"
        f"        {text!r}\n"
        f"        return self._run_pass({definition['argument']!r}, {{{values}}})\n"
    )


def main(llvm: str, source: str, output: str, *includes: str) -> None:
    command = [f"{llvm}/llvm-tblgen", "--dump-json", source, *(f"-I{each}" for each in includes)]
    records = json.loads(subprocess.check_output(command))
    text, table = HEADER, {}
    for name in records["!instanceof"]["SdfPass"]:
        definition = records[name]
        options = [records[option["def"]] for option in definition["options"]]
        text += method(definition, options)
        table[definition["argument"]] = {each["argument"]: python_type(each) for each in options}
    text += f"\n\nOPTIONS: dict[str, dict[str, str]] = {table!r}\nLLVM_BIN = {llvm!r}\n"
    Path(output).write_text(text)


if __name__ == "__main__":
    main(*sys.argv[1:])
