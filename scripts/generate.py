"""Write what follows from the methods' declarations. Run build_jar.py after it."""

import inspect
from pathlib import Path
from typing import Any

from scripts.java_classes import java_source
from weka_ppdm.data.options import Option, options_of
from weka_ppdm.methods.method import Method
from weka_ppdm.methods.registry import SCHEMES
from weka_ppdm.runner.scheme import Scheme, Shuffling

ROOT = Path(__file__).resolve().parent.parent

OPTIONS_PAGE = """\
# Options of each method

<!-- Written by scripts/generate.py from the methods' declarations. -->

`--train-only` on the command line is `train_only=True` in Python and `-train-only` in WEKA.
"""


def option_row(option: Option) -> str:
    default = (
        "required" if option.required else "unset" if option.default is None else option.default
    )
    return f"| `{option.flag}` | {option.expects} | {default} | {option.help} |\n"


def rows_of(method: type[Method[Any]]) -> str:
    if not method.pairs_rows:
        return "new rows, none of which stands for an input row"
    which = "one for each input row" + " that is not suppressed" * method.suppresses_rows
    if issubclass(method, Shuffling):
        return f"{which}, shuffled unless the order is kept"
    return f"{which}, in the same order unless shuffled"


def method_section(method: type[Scheme[Any]]) -> str:
    source = f"\nSource: {method.citation}\n" if method.citation else ""
    rows = ""
    if issubclass(method, Method):
        rows = f"\nRows: {rows_of(method)}. Later rows get {method.later_rows}.\n"
    return (
        f"\n## {method.name} (`{method.__name__}`)\n\n{inspect.getdoc(method)}\n{source}{rows}"
        "\n| Option | Takes | Default | Meaning |\n|---|---|---|---|\n"
        + "".join(map(option_row, options_of(method).values()))
    )


def generated() -> dict[Path, str]:
    files = {ROOT / "docs" / "options.md": OPTIONS_PAGE + "".join(map(method_section, SCHEMES))}
    for method in SCHEMES:
        path = ROOT / "filters" / "src" / f"{method.java_name().replace('.', '/')}.java"
        files[path] = java_source(method)
    return files


if __name__ == "__main__":
    for path, text in generated().items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")
