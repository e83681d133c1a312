"""For python-weka-wrapper3 scripts. Each function uses the running JVM, or else starts one."""

from weka_ppdm.jvm.instances import from_instances, to_instances
from weka_ppdm.jvm.schemes import as_classifier, as_clusterer, as_filter

__all__ = ["as_classifier", "as_clusterer", "as_filter", "from_instances", "to_instances"]
