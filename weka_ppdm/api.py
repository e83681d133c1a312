"""The names that `import weka_ppdm` gives."""

from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Attribute, Header
from weka_ppdm.data.release import Release
from weka_ppdm.data.state import State
from weka_ppdm.data.table import Table
from weka_ppdm.evaluation.evaluator import evaluate
from weka_ppdm.evaluation.result import Evaluation
from weka_ppdm.evaluation.risk.audit import Audit, audit
from weka_ppdm.formats.io import read, write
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
from weka_ppdm.methods.estimation.estimates import estimate
from weka_ppdm.methods.location.cloak.method import TrajectoryCloak
from weka_ppdm.methods.location.geo_noise import GeoNoise
from weka_ppdm.methods.perturbation.geometric import GeometricPerturbation
from weka_ppdm.methods.perturbation.guarded.method import GuardedRD
from weka_ppdm.methods.perturbation.noise import AdditiveNoise
from weka_ppdm.methods.perturbation.pram import PRAM
from weka_ppdm.methods.perturbation.rd import RDPerturbation
from weka_ppdm.methods.perturbation.swap import RankSwapping
from weka_ppdm.support.errors import DataError, FileError, Notice, PPDMError, UsageError
from weka_ppdm.workflows.models.loading import load_model
from weka_ppdm.workflows.queries.ledger import Ledger

__all__ = [
    "PRAM",
    "AdditiveNoise",
    "Attribute",
    "Audit",
    "CooperativeID3",
    "DPBoost",
    "DPKMeans",
    "DPNaiveBayes",
    "DPSynthetic",
    "DPTree",
    "DataError",
    "ELMAnonymity",
    "Evaluation",
    "FileError",
    "Generalisation",
    "GeoNoise",
    "GeometricPerturbation",
    "Guarantee",
    "GuardedRD",
    "Header",
    "Ledger",
    "LocalDPNoise",
    "LocalSuppression",
    "Microaggregation",
    "Mondrian",
    "NoiseAwareBayes",
    "Notice",
    "PPDMError",
    "RDPerturbation",
    "RankSwapping",
    "Release",
    "State",
    "Table",
    "TrajectoryCloak",
    "UsageError",
    "audit",
    "estimate",
    "evaluate",
    "load_model",
    "read",
    "write",
]
