"""`compare --format html`: the report's page, with the comparisons' findings in its verdict."""

from harbor_policy.analysis.build import report_of
from harbor_policy.compare.judge import Comparisons
from harbor_policy.report.formats import View
from harbor_policy.report.publication.page import as_html


def render(result: Comparisons, view: View) -> str:
    return as_html(report_of(result.audit, result), view._replace(verbose=True))
