"""The thin Java class of a method: its declaration, with a bean property for each option."""

import inspect
import json
from itertools import count
from typing import Any

import numpy as np

from weka_ppdm.data.header import PLAIN_KINDS
from weka_ppdm.data.options import Option, options_of
from weka_ppdm.methods.anonymity.base import Anonymity
from weka_ppdm.methods.differential.base import PrivateScheme
from weka_ppdm.methods.differential.synthetic import method as synthetic
from weka_ppdm.methods.differential.synthetic.method import DPSynthetic
from weka_ppdm.methods.method import Method
from weka_ppdm.methods.perturbation.base import Perturbation
from weka_ppdm.runner.scheme import Scheme

CLASS = """\
// Written by scripts/generate.py from {module}. Do not edit.
package {package};

import weka.core.Capabilities.Capability;
import weka.core.OptionMetadata;
import weka.ppdm.Declaration;
import weka.ppdm.Declaration.Parameter;
import weka.ppdm.Declaration.Type;

public class {name} extends weka.ppdm.{base}{interfaces} {{
  private static final long serialVersionUID = 1L;

  private static final Declaration DECLARATION =
      new Declaration(
          {arguments});

  @Override
  protected Declaration declaration() {{
    return DECLARATION;
  }}
{members}
  public static void main(String[] arguments) {{
    {run}(new {name}(), arguments);
  }}
}}
"""

CITATION = """
  @Override
  public weka.core.TechnicalInformation getTechnicalInformation() {
    return DECLARATION.citation();
  }
"""

TRAIT = """
  @Override
  protected boolean {}() {{
    return true;
  }}
"""

PLAIN_SETTER = """
  public void set{title}({java_type} value) {{
    option({flag}, value);
  }}
"""

NEEDS = """
  @Override
  protected weka.core.Capabilities needs() {{
    return new weka.ppdm.Needs(this, {most}{types});
  }}
"""

PROPERTY = """{annotations}
  public {java_type} get{title}() {{
    return {getter};
  }}

  public void set{title}({java_type} value) {{
    option({flag}, {setter});
  }}

  public String {bean}TipText() {{
    return DECLARATION.help({flag});
  }}
"""

BASES = {
    "filters": ("PythonFilter", "runFilter"),
    "clusterers": ("PythonClusterer", "runClusterer"),
    "classifiers": ("PythonClassifier", "runClassifier"),
}
# For each Python type: its Declaration.Type, its Java type, and how that is read from text.
TYPES: dict[type, tuple[str, str, str]] = {
    int: ("INT", "int", "Integer.parseInt({})"),
    float: ("DOUBLE", "double", "Double.parseDouble({})"),
    bool: ("BOOLEAN", "boolean", "Boolean.parseBoolean({})"),
}
TEXT = ("TEXT", "String", "{}")

# Every escape that JSON writes is also Java's.
literal = json.dumps


def java_source(method: type[Scheme[Any]]) -> str:
    package, name = method.java_name().rsplit(".", 1)
    options = options_of(method).values()
    paragraphs = (inspect.getdoc(method) or "").split("\n\n")
    citation = "null"
    if cited := method.citation:
        fields = (cited.authors, cited.year, cited.title, cited.venue)
        citation = f"Declaration.cite({', '.join(map(literal, fields))})"
    kinds = ", ".join(f"Capability.{kind.name}_ATTRIBUTES" for kind in method.accepts)
    arguments = [
        literal(method.name),
        literal("\n\n".join(paragraph.replace("\n", " ") for paragraph in paragraphs)),
        citation,
        f"new Capability[] {{{kinds}}}",
        *map(parameter, options),
    ]
    kind = package.split(".")[1]
    base, run = BASES[kind]
    members = [CITATION] if cited else []
    members += [TRAIT.format(trait) for trait, holds in traits(method, kind).items() if holds]
    if issubclass(method, Perturbation | Anonymity | DPSynthetic):
        most = synthetic.MOST_ATTRIBUTES if method is DPSynthetic else "Integer.MAX_VALUE"
        needed = getattr(method, "moves", PLAIN_KINDS)
        types = (f", weka.core.Attribute.{x.name}" for x in needed if needed != PLAIN_KINDS)
        members.append(NEEDS.format(most=most, types="".join(types)))
    return CLASS.format(
        module=method.__module__,
        package=package,
        name=name,
        base=base,
        interfaces=" implements weka.core.TechnicalInformationHandler" if cited else "",
        arguments=",\n          ".join(arguments),
        members="".join([*members, *map(bean_property, options, count(1))]),
        run=run,
    )


def traits(method: type[Scheme[Any]], kind: str) -> dict[str, bool]:
    """The questions of its Java base class, whose answer is no unless it is overridden."""
    if kind == "classifiers":
        return {
            "takesNumericClass": getattr(method, "takes_numeric_class", False),
            "isPrivate": issubclass(method, PrivateScheme),
        }
    new_rows = issubclass(method, Method) and not method.pairs_rows
    return {"makesNewRows": kind == "filters" and new_rows}


def java_type(option: Option) -> tuple[str, str, str]:
    """An option that can be unset is text, since only text can be left empty in the Explorer."""
    return TEXT if option.default is None else TYPES.get(option.value_type, TEXT)


def java_double(value: float) -> str:
    """As Java writes it, or a default that is set again would count as another value."""
    if not value or 1e-3 <= abs(value) < 1e7:
        return str(value)
    return np.format_float_scientific(value, trim="0", exp_digits=1).upper().replace("+", "")


def parameter(option: Option) -> str:
    default = "" if option.default is None else str(option.default)
    if option.value_type is bool:
        default = default.lower()
    elif isinstance(option.default, float):
        default = java_double(option.default)
    takes = "" if option.value_type is bool else f" It takes {option.expects}."
    # A seed may be longer than Java's numbers.
    checked = (TEXT if option.secret else TYPES.get(option.value_type, TEXT))[0]
    listed = ("",) * option.optional + option.choices if option.choices else ()
    choices = "".join(f", {literal(choice)}" for choice in listed)
    fields = [literal(option.flag), f"Type.{checked}", literal(default)]
    return f"new Parameter({', '.join(fields)}, {literal(option.help + takes)}{choices})"


def bean_property(option: Option, order: int) -> str:
    title, flag = option.name.title().replace("_", ""), literal(option.flag)
    bean, (_, name, reading) = title[0].lower() + title[1:], java_type(option)
    described = f"displayName = {literal(bean)}, description = {literal(option.help)}"
    annotations, setter = f"\n  @OptionMetadata({described}, displayOrder = {order})", "value"
    # What a program would pass, if the dialog needs another type.
    plain = TYPES[option.value_type][1] if option.value_type in (int, float) else name
    if option.choices:
        name, reading = "weka.core.SelectedTag", f"DECLARATION.choice({flag}, {{}})"
        setter = "Declaration.chosen(value)"
    elif option.path:
        name, reading = "java.io.File", "new java.io.File({})"
        folder = str(option.path == "folder").lower()
        picker = f"fileChooserDialogType = 0, directoriesOnly = {folder}"
        annotations += f"\n  @weka.gui.FilePropertyMetadata({picker})"
    overload = PLAIN_SETTER.format(title=title, java_type=plain, flag=flag) * (plain != name)
    return overload + PROPERTY.format(
        annotations=annotations,
        java_type=name,
        title=title,
        bean=bean,
        flag=flag,
        getter=reading.format(f"option({flag})"),
        setter=setter,
    )
