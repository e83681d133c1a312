"""Every method and learner as a scikit-learn estimator."""

from weka_ppdm.sklearn.learners import as_estimator
from weka_ppdm.sklearn.protected import Protected

__all__ = ["Protected", "as_estimator"]
