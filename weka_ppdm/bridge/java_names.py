"""Where a method's class stands in WEKA."""

from typing import Any

from weka_ppdm.methods.method import Method, Role, RowRelation


def java_class_name(method: type[Method[Any]]) -> str:
    if method.role is Role.CLUSTERER:
        package = "weka.clusterers"
    elif method.row_relation is RowRelation.NEW:
        package = "weka.filters.unsupervised.instance"
    else:
        package = "weka.filters.unsupervised.attribute"
    return f"{package}.{method.__name__}"
