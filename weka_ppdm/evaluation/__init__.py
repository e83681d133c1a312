"""What a protection cost, and what it still gives away."""

from weka_ppdm.evaluation.evaluator import Evaluator, evaluate
from weka_ppdm.evaluation.result import Evaluation

__all__ = ["Evaluation", "Evaluator", "evaluate"]
