"""The one list of methods."""

from typing import Any

from weka_ppdm.methods.anonymity.elm.method import ELMAnonymity
from weka_ppdm.methods.anonymity.microaggregation import Microaggregation
from weka_ppdm.methods.anonymity.mondrian.method import Mondrian
from weka_ppdm.methods.cooperative.classifier import CooperativeID3
from weka_ppdm.methods.differential.kmeans import DPKMeans
from weka_ppdm.methods.differential.local import LocalDPNoise
from weka_ppdm.methods.differential.synthetic import DPSynthetic
from weka_ppdm.methods.location.cloak.method import TrajectoryCloak
from weka_ppdm.methods.location.geo_noise import GeoNoise
from weka_ppdm.methods.method import Method
from weka_ppdm.methods.perturbation.geometric import GeometricPerturbation
from weka_ppdm.methods.perturbation.guarded_rd import GuardedRD
from weka_ppdm.methods.perturbation.noise import AdditiveNoise
from weka_ppdm.methods.perturbation.rd import RDPerturbation
from weka_ppdm.support.errors import UsageError, quoted, suggestion

METHODS: tuple[type[Method[Any]], ...] = (
    GuardedRD,
    RDPerturbation,
    AdditiveNoise,
    GeometricPerturbation,
    DPKMeans,
    DPSynthetic,
    LocalDPNoise,
    Microaggregation,
    Mondrian,
    ELMAnonymity,
    TrajectoryCloak,
    GeoNoise,
)

# What has a class in WEKA. The tree releases no rows, so it is not a method.
Scheme = Method[Any] | CooperativeID3
SCHEMES: tuple[type[Scheme], ...] = (*METHODS, CooperativeID3)


def method_named(name: str) -> type[Method[Any]]:
    by_name = {method.name: method for method in METHODS}
    if name not in by_name:
        raise UsageError(f"There is no method {quoted(name)}. {suggestion(name, by_name)}")
    return by_name[name]
