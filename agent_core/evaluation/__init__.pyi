# The names that other packages may import. `__init__.py` loads each at its first use.
from .agreement import Agreement, measure, read_pairs
from .checkpoint import Checkpoint
from .compare import Comparer, compare_without_data
from .judge import Judge
from .page import render_page
from .report import REPORTS, CaseResult, Comparison, EvaluationReport
from .runner import Runner
from .subjects import LiveAgent, Predictions, Subject
from .suites import read_suite
from .suites.case import Case, Suite
from .suites.predictions import read_predictions
from .suites.team import verified_suite
from .summary import compare_with, describe_usage, figures, summarise
from .verdict import Excerpt, Pair, Verdict

__all__ = [
    "REPORTS",
    "Agreement",
    "Case",
    "CaseResult",
    "Checkpoint",
    "Comparer",
    "Comparison",
    "EvaluationReport",
    "Excerpt",
    "Judge",
    "LiveAgent",
    "Pair",
    "Predictions",
    "Runner",
    "Subject",
    "Suite",
    "Verdict",
    "compare_with",
    "compare_without_data",
    "describe_usage",
    "figures",
    "measure",
    "read_pairs",
    "read_predictions",
    "read_suite",
    "render_page",
    "summarise",
    "verified_suite",
]
