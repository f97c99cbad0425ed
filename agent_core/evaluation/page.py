"""Renders a report as one HTML page that needs no network and runs no script."""

from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from agent_core.evaluation.report import EvaluationReport
from agent_core.evaluation.summary import figures

_WORST_FIRST = ("wrong", "unsure", "failed", "refused", "broken")


def render_page(report: EvaluationReport) -> str:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.from_string((files(__package__) / "page.html").read_text("utf-8"))
    return template.render(
        report=report,
        figures=figures(report.summary),
        failures=[case for outcome in _WORST_FIRST for case in report.cases if case.outcome == outcome],
        passes=[case for case in report.cases if case.outcome == "right"],
    )
