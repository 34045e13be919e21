"""Judges a whole run: its tasks and trials one by one, then its jobs, its systems and itself."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

from attrs import evolve

from harbor_policy.engine.crashes import crashed_task, crashed_trial
from harbor_policy.engine.executor import Executor, InProcess
from harbor_policy.engine.figures import add_agent_results, figures_of, systems_of
from harbor_policy.engine.gates import judge_gates, record_of
from harbor_policy.engine.rations import Rationed
from harbor_policy.engine.recorder import Record
from harbor_policy.engine.totals import Totals
from harbor_policy.engine.trials import Examiner
from harbor_policy.evidence.run import Evidence, Progress
from harbor_policy.model.audit import Audit, Run
from harbor_policy.model.finding import Severity, Subject
from harbor_policy.model.secret import secret_values
from harbor_policy.model.system import Figures
from harbor_policy.model.trial import Trial
from harbor_policy.policy.compiled import Policy

_Result = TypeVar("_Result")

_OF_REPLAYS = frozenset({("Trial", "replay"), ("Trial", "secrets"), ("Trial", "problems")})
"""A probe cheats on purpose, so the rules on agents are not for it; its files must still be sound."""


def audit_run(
    evidence: Evidence,
    policy: Policy,
    executor: Executor,
    fail_on: Severity,
    progress: Progress | None = None,
) -> Audit:
    run, scrubber = evidence.run, evidence.scrubber
    if any(("Job", "secrets") in rule.uses for rule in policy.rules):
        scrubber = scrubber.knowing(secret_values(secret for job in run.jobs for secret in job.secrets))
    examiner = Examiner(policy, evidence.storage, scrubber)
    _attach_reviews(run, policy)

    judging = _Judging(run, examiner, Rationed(executor), progress)
    judging.tasks()
    judging.trials()
    for job in evidence.jobs:
        job.job.trials = tuple(job.trials)
    run.systems = systems_of(run.trials, run.absent)
    judging.groups()
    judging.whole_run()
    if gates := judge_gates(run, policy):
        judging.totals.add(record_of(gates), run)
        judging.totals.publish()

    return Audit(
        policy.info,
        run,
        _figures(run),
        judging.totals.applied(),
        tuple(evidence.policy_files),
        fail_on,
        scrubber,
        examiner,
        gates,
        policy.score_name,
    )


def examiner_of(audit: Audit) -> Examiner:
    assert isinstance(audit.engine, Examiner)
    return audit.engine


class _Judging:
    """The stages of an audit. Each sees what the earlier ones settled."""

    def __init__(self, run: Run, examiner: Examiner, executor: Executor, progress: Progress | None) -> None:
        self._run, self._examiner, self._executor, self._progress = run, examiner, executor, progress
        self.totals = Totals(run, examiner.policy)

    def tasks(self) -> None:
        tasks = self._run.tasks
        records = self._executor.map(Examiner.task, self._examiner, tasks, crashed_task)
        for task, record in zip(tasks, self._reported(records, "Tasks", len(tasks)), strict=True):
            self.totals.add(record, task)

    def trials(self) -> None:
        """Replays come first, since the other trials are attributed by what they show."""
        run, without_rules = self._run, _limited_to(self._examiner, frozenset())
        replays = [trial for trial in run.trials if trial.replay]
        self._judge(replays, _limited_to(self._examiner, _OF_REPLAYS), "Replays")
        if replays or any(planned.lock for planned in run.plans):
            self._diagnose(replays, without_rules)
        self._judge([trial for trial in run.trials if not trial.replay], self._examiner, "Trials")
        self._judge([each for job in run.jobs for each in job.attempts], without_rules, "Attempts")
        add_agent_results(run)

    def groups(self) -> None:
        run = self._run
        self.totals.publish()
        groups: dict[Subject, Sequence[Any]] = {"job": run.jobs, "system": run.systems}
        for subject, owners in groups.items():
            records = Rationed(InProcess()).map(_judge_group, (self._examiner, subject, run), owners)
            for owner, record in zip(owners, records, strict=True):
                self.totals.add(record, owner)
        self.totals.publish()

    def whole_run(self) -> None:
        """A rule on the run sees the findings of those before it."""
        for rule in self._examiner.policy.rules_for("run"):
            recorder = self._examiner.recorder(self._run)
            recorder.apply([rule], self._run)
            if recorder.record != Record():
                self.totals.add(recorder.record, self._run)
                self.totals.publish()

    def _judge(self, trials: Sequence[Trial], by: Examiner, what: str) -> None:
        outcomes = self._executor.map(Examiner.trial, by, trials, crashed_trial)
        for trial, outcome in zip(trials, self._reported(outcomes, what, len(trials)), strict=True):
            outcome.settle(trial)
            self.totals.add(outcome.record, trial)

    def _diagnose(self, replays: Sequence[Trial], reader: Examiner) -> None:
        from harbor_policy.engine.diagnosis import diagnose
        from harbor_policy.policy.replays import registered_replays

        if registered := registered_replays(reader.policy):
            # A regraded trial's own score is evidence too, so it is read now and judged again afterwards.
            regraded = {replay.regrade_of for replay in replays if replay.regrade_of}
            originals = [trial for trial in self._run.trials if trial.id in regraded and not trial.replay]
            outcomes = self._executor.map(Examiner.trial, reader, originals, crashed_trial)
            for trial, outcome in zip(originals, outcomes, strict=True):
                outcome.settle(trial)
            diagnose(self._run, registered, reader.storage)

    def _reported(self, results: Iterable[_Result], what: str, total: int) -> Iterator[_Result]:
        for done, result in enumerate(results, 1):
            if self._progress:
                self._progress(what, done, total)
            yield result


def _limited_to(examiner: Examiner, members: frozenset[tuple[str, str]]) -> Examiner:
    """An examiner with only the rules that use one of these members."""
    rules = tuple(rule for rule in examiner.policy.rules if rule.uses & members)
    return Examiner(evolve(examiner.policy, rules=rules), examiner.storage, examiner.scrubber)


def _judge_group(given: tuple[Examiner, Subject, Run], owner: Any) -> Record:
    examiner, subject, run = given
    recorder = examiner.recorder(owner)
    recorder.apply(examiner.policy.rules_for(subject), owner, run)
    return recorder.record


def _attach_reviews(run: Run, policy: Policy) -> None:
    run.reviews = policy.reviews
    reviews = {review.trial: review for review in policy.reviews}
    for trial in run.trials if reviews else ():
        trial.review = reviews.get(trial.name)


def _figures(run: Run) -> Figures:
    if len(run.systems) == 1:
        return run.systems[0].figures
    counted = [trial for trial in run.trials if trial.counted]
    return figures_of(counted, sum(absent.count for absent in run.absent))
