"""Where a method's class stands in WEKA."""

from weka_ppdm.methods.method import Method
from weka_ppdm.methods.registry import Scheme
from weka_ppdm.runner.traits import RowRelation, SchemeKind


def java_class_name(method: type[Scheme]) -> str:
    if not issubclass(method, Method):
        package = "weka.classifiers.trees"
    elif method.role is SchemeKind.CLUSTERER:
        package = "weka.clusterers"
    elif method.row_relation is RowRelation.NEW:
        package = "weka.filters.unsupervised.instance"
    else:
        package = "weka.filters.unsupervised.attribute"
    return f"{package}.{method.__name__}"
