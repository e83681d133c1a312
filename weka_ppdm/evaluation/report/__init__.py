"""Reports for the data's owner, each one HTML file that needs nothing else."""

from weka_ppdm.evaluation.report.comparison import comparison_report
from weka_ppdm.evaluation.report.facts import Treatment
from weka_ppdm.evaluation.report.release import release_report

__all__ = ["Treatment", "comparison_report", "release_report"]
