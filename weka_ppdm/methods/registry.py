"""The one list of methods and learners."""

from collections.abc import Iterable
from typing import Any

from weka_ppdm.methods.anonymity.elm.method import ELMAnonymity
from weka_ppdm.methods.anonymity.generalise.method import Generalisation
from weka_ppdm.methods.anonymity.microaggregation import Microaggregation
from weka_ppdm.methods.anonymity.mondrian.method import Mondrian
from weka_ppdm.methods.anonymity.suppression.method import LocalSuppression
from weka_ppdm.methods.cooperative.classifier import CooperativeID3
from weka_ppdm.methods.differential.kmeans import DPKMeans
from weka_ppdm.methods.differential.learners.bayes import DPNaiveBayes
from weka_ppdm.methods.differential.learners.boost import DPBoost
from weka_ppdm.methods.differential.learners.tree import DPTree
from weka_ppdm.methods.differential.local import LocalDPNoise
from weka_ppdm.methods.differential.synthetic.method import DPSynthetic
from weka_ppdm.methods.estimation.bayes import NoiseAwareBayes
from weka_ppdm.methods.learner import Learner
from weka_ppdm.methods.location.cloak.method import TrajectoryCloak
from weka_ppdm.methods.location.geo_noise import GeoNoise
from weka_ppdm.methods.method import Method
from weka_ppdm.methods.perturbation.geometric import GeometricPerturbation
from weka_ppdm.methods.perturbation.guarded.method import GuardedRD
from weka_ppdm.methods.perturbation.noise import AdditiveNoise
from weka_ppdm.methods.perturbation.pram import PRAM
from weka_ppdm.methods.perturbation.rd import RDPerturbation
from weka_ppdm.methods.perturbation.swap import RankSwapping
from weka_ppdm.runner.scheme import Scheme
from weka_ppdm.runner.settings import AnyScheme
from weka_ppdm.support.errors import UsageError, quoted, suggestion

# In each family, the method to try first comes first.
FAMILIES: dict[str, tuple[type[Scheme[Any]], ...]] = {
    "k-anonymity": (Microaggregation, Mondrian, Generalisation, LocalSuppression, ELMAnonymity),
    "Differential privacy": (DPSynthetic, DPNaiveBayes, DPTree, DPBoost, DPKMeans, LocalDPNoise),
    "Perturbation, with no formal promise": (
        GuardedRD,
        RDPerturbation,
        AdditiveNoise,
        GeometricPerturbation,
        PRAM,
        RankSwapping,
    ),
    "Location privacy": (TrajectoryCloak, GeoNoise),
    "Other learners": (NoiseAwareBayes, CooperativeID3),
}
SCHEMES = tuple(scheme for family in FAMILIES.values() for scheme in family)
METHODS = tuple(scheme for scheme in SCHEMES if issubclass(scheme, Method))
LEARNERS = tuple(scheme for scheme in SCHEMES if issubclass(scheme, Learner))


def family_of(scheme: type[Scheme[Any]]) -> str | None:
    return next((name for name, family in FAMILIES.items() if scheme in family), None)


def method_named(name: str) -> type[Method[Any]]:
    return named(name, METHODS)


def named(name: str, schemes: Iterable[type[AnyScheme]]) -> type[AnyScheme]:
    by_name = {scheme.name: scheme for scheme in schemes}
    if name not in by_name:
        raise UsageError(f"There is no method {quoted(name)}. {suggestion(name, by_name)}")
    return by_name[name]
