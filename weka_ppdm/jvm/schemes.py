"""Methods as the objects that python-weka-wrapper3 scripts use."""

import sys
import zipfile
from functools import cache
from importlib import import_module
from typing import Any

from weka_ppdm.data.options import Option, options_of
from weka_ppdm.jvm import runtime
from weka_ppdm.methods.registry import SCHEMES
from weka_ppdm.runner.scheme import Scheme
from weka_ppdm.support.errors import PPDMError, UsageError, quoted

_PYTHON_PROPERTY = "weka.ppdm.python"


def as_filter(method: Scheme[Any]) -> Any:
    """The method as a `weka.filters.Filter`, with its options. This starts the JVM if need be."""
    return _wrapped(method, "filter", "GuardedRD")


def as_clusterer(method: Scheme[Any]) -> Any:
    """The method as a `weka.clusterers.Clusterer`, likewise."""
    return _wrapped(method, "clusterer", "DPKMeans")


def as_classifier(method: Scheme[Any]) -> Any:
    """The learner as a `weka.classifiers.Classifier`, likewise."""
    return _wrapped(method, "classifier", "CooperativeID3")


def _wrapped(method: Scheme[Any], kind: str, example: str) -> Any:
    package = f"weka.{kind}s"
    if type(method) not in SCHEMES or not method.weka_package.startswith(package):
        raise UsageError(f"as_{kind} needs a {kind}, such as {example}(), not {method!r}.")
    words = weka_options(method)
    _introduce_to_weka()
    name = method.java_name()
    try:
        scheme = runtime.java_class("weka.core.WekaPackageClassLoaderManager").objectForName(name)
    except runtime.java_class("java.lang.ClassNotFoundException"):
        raise PPDMError(
            f"The installed WEKA package is too old to have {type(method).__name__}. "
            "Run 'weka-ppdm weka install'."
        ) from None
    with runtime.plain_errors(f"set up {method.name}"):
        scheme.setOptions(words)
    return getattr(import_module(package), kind.title())(jobject=scheme)


def weka_options(method: Scheme[Any]) -> list[str]:
    """The words that give the method's Java class the same options."""
    words = []
    for name, declared in options_of(type(method)).items():
        value = getattr(method, name)
        if value is True:
            words.append(f"-{declared.flag}")
        elif value is not None and value is not False:
            words += [f"-{declared.flag}", _text(declared, value)]
    return words


def _text(declared: Option, value: Any) -> str:
    if not declared.selects:
        return str(value)
    if not value:
        # To WEKA an empty option is an unset one, which selects everything.
        raise UsageError(f"{declared.flag} names no attribute.")
    if isinstance(value, str):
        return value
    for name in value:
        if "," in name or name != name.strip():
            raise UsageError(f"WEKA's options cannot list {quoted(name)}. Give its position.")
    return ",".join(value)


@cache
def _introduce_to_weka() -> None:
    """Let WEKA find our classes by name, and let them find this Python."""
    with zipfile.ZipFile(runtime.JAR) as jar:
        paths = [path for path in jar.namelist() if path.endswith(".class")]
    with runtime.plain_errors("load weka-ppdm's classes"):
        properties = runtime.java_class("java.lang.System").getProperties()
        properties.putIfAbsent(_PYTHON_PROPERTY, sys.executable)
        names = [path.removesuffix(".class").replace("/", ".") for path in paths]
        runtime.java_class("weka.ppdm.LateJar").announce(names)
