"""Reports, each one HTML file that needs nothing else."""

from weka_ppdm.evaluation.report.comparison import comparison_report
from weka_ppdm.evaluation.report.recipient import recipient_report
from weka_ppdm.evaluation.report.release import release_report

__all__ = ["comparison_report", "recipient_report", "release_report"]
