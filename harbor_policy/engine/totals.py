"""Gathers the record of every owner, and shows the sum to the rules on a job, system or run."""

from collections import Counter
from typing import Any

from attrs import evolve

from harbor_policy.engine.recorder import Record
from harbor_policy.model.audit import Run
from harbor_policy.model.finding import SEVERITIES, Finding, NotChecked
from harbor_policy.model.task import Task
from harbor_policy.model.trial import Trial
from harbor_policy.policy.compiled import Policy


class Totals:
    def __init__(self, run: Run, policy: Policy) -> None:
        self._run, self._policy = run, policy
        self._findings: list[Finding] = []
        self._waived: list[Finding] = []
        self._skipped = run.not_checked
        self._not_checked: dict[tuple[str, tuple[str, ...]], list[Any]] = {}
        self._matches: Counter[int] = Counter()

    def add(self, record: Record, owner: Any) -> None:
        self._findings += record.findings
        self._waived += record.waived
        if record.waivers_matched:
            self._matches.update(record.waivers_matched)
        for key in record.not_checked.items():
            self._not_checked.setdefault(key, []).append(owner)

    def publish(self) -> None:
        run, applied = self._run, self.applied()
        run.findings, run.waived = (tuple(sorted(each, key=_rank)) for each in (self._findings, self._waived))
        run.not_checked = (
            *(_not_checked(*key, owners) for key, owners in self._not_checked.items()),
            *self._skipped,
        )
        in_use = {
            waiver.index for rule in self._policy.rules if rule.id in applied for waiver in rule.waivers
        }
        run.waivers = tuple(
            evolve(waiver, matched=self._matches[index], applicable=index in in_use)
            for index, waiver in enumerate(self._policy.waivers)
        )

    def applied(self) -> frozenset[str]:
        run = self._run
        present = {
            "run": True,
            "job": run.jobs,
            "system": run.systems,
            "task": run.tasks,
            "trial": run.trials,
            "action": any(trial.summary.calls for trial in run.trials),
            "artifact": any(trial.summary.artifacts for trial in run.trials),
        }
        return frozenset(rule.id for rule in self._policy.rules if present.get(rule.subject))


def _rank(finding: Finding) -> tuple[int, str]:
    return SEVERITIES.index(finding.severity), finding.rule


def _not_checked(reason: str, rules: tuple[str, ...], owners: list[Any]) -> NotChecked:
    return NotChecked(
        reason,
        rules,
        trials=tuple([owner.name for owner in owners if isinstance(owner, Trial)]),
        tasks=tuple([owner.name for owner in owners if isinstance(owner, Task)]),
        paths=tuple([owner.path for owner in owners if hasattr(owner, "path")]),
    )
