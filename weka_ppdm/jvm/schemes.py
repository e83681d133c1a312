"""Methods as the objects that python-weka-wrapper3 scripts use."""

import sys
import zipfile
from functools import cache
from typing import Any, cast

from weka_ppdm.data.options import Option, options_of
from weka_ppdm.jvm import runtime
from weka_ppdm.jvm.java_names import java_class_name
from weka_ppdm.methods.cooperative.classifier import CooperativeID3
from weka_ppdm.methods.method import Method
from weka_ppdm.methods.registry import METHODS, Scheme
from weka_ppdm.runner.traits import SchemeKind
from weka_ppdm.support.errors import PPDMError, UsageError, quoted

_PYTHON_PROPERTY = "weka.ppdm.python"


def as_filter(method: Method[Any]) -> Any:
    """The method as a `weka.filters.Filter`, with its options. This starts the JVM if need be."""
    if type(method) not in METHODS or method.role is not SchemeKind.FILTER:
        raise UsageError(f"as_filter needs a filter, such as GuardedRD(), not {method!r}.")
    scheme = _configured(method)
    from weka.filters import Filter

    return Filter(jobject=scheme)


def as_clusterer(method: Method[Any]) -> Any:
    """The method as a `weka.clusterers.Clusterer`, likewise."""
    if type(method) not in METHODS or method.role is not SchemeKind.CLUSTERER:
        raise UsageError(f"as_clusterer needs a clusterer, such as DPKMeans(), not {method!r}.")
    scheme = _configured(method)
    from weka.clusterers import Clusterer

    return Clusterer(jobject=scheme)


def as_classifier(method: CooperativeID3) -> Any:
    """The tree as a `weka.classifiers.Classifier`, likewise."""
    if type(method) is not CooperativeID3:
        raise UsageError(f"as_classifier needs a CooperativeID3(), not {method!r}.")
    scheme = _configured(method)
    from weka.classifiers import Classifier

    return Classifier(jobject=scheme)


def _configured(method: Scheme) -> Any:
    words = weka_options(method)
    _introduce_to_weka()
    name = java_class_name(type(method))
    try:
        scheme = runtime.java_class("weka.core.WekaPackageClassLoaderManager").objectForName(name)
    except runtime.java_class("java.lang.ClassNotFoundException"):
        raise PPDMError(
            f"The installed WEKA package is too old to have {type(method).__name__}. "
            "Run 'weka-ppdm weka install'."
        ) from None
    with runtime.plain_errors(f"set up {method.name}"):
        scheme.setOptions(words)
    return scheme


def weka_options(method: Scheme) -> list[str]:
    """The words that give the method's Java class the same options."""
    words = []
    for name, declared in options_of(cast(type, type(method))).items():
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
