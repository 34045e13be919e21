"""`report`: the figures of a run, fit to publish."""

from collections.abc import Iterable
from typing import Any

from attrs import evolve

from harbor_policy.analysis.build import report_of
from harbor_policy.api.check import check
from harbor_policy.api.choices import PathLike, PolicyChoice
from harbor_policy.evidence.personal import publishable
from harbor_policy.gc_pace import rare_collections
from harbor_policy.model.audit import Audit
from harbor_policy.model.report import Report
from harbor_policy.report.formats import View, render
from harbor_policy.report.publication.formats import FINDINGS_FORMATS, render_report


def build_report(
    paths: PathLike | Iterable[PathLike],
    policy: PolicyChoice = None,
    plan: PathLike | None = None,
    **options: Any,
) -> Report:
    """Audits everything under `paths` with `check`, which takes the `options`, and computes the report.

    Every text in the result is redacted. Raises `HarborPolicyError` if nothing could be checked.
    """
    audit = check(paths, policy, plan, **options)
    with rare_collections():
        return report_of(audit)


def publish(audit: Audit, format: str, view: View) -> str:
    """The audit's report, or in a format that has only findings, those. Either is redacted."""
    if format in FINDINGS_FORMATS:
        return render(evolve(audit, scrub=publishable(audit)), format, view)
    with rare_collections():
        return render_report(report_of(audit), format, view)
