"""`check`: audits the jobs, trials, tasks and policy files under some paths."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from attrs import evolve

from harbor_policy.api.baseline import BaselineChoice, choose_baseline
from harbor_policy.api.targets import PathLike, Targets, as_list, find_targets, nearest_policy
from harbor_policy.engine.audit import audit_run
from harbor_policy.engine.executor import open_executor
from harbor_policy.errors import UsageError
from harbor_policy.evidence.run import Evidence, Progress, normalise, read_run
from harbor_policy.evidence.secrets import SecretScanner
from harbor_policy.evidence.storage import Storage
from harbor_policy.gc_pace import collect_rarely
from harbor_policy.model.audit import Audit
from harbor_policy.model.finding import SEVERITIES, NotChecked, Severity
from harbor_policy.model.plan import Plan
from harbor_policy.plan.load import load_plan
from harbor_policy.plan.match import hold_to_plans
from harbor_policy.policy.compiled import Policy
from harbor_policy.policy.load import load_policy
from harbor_policy.policy.sources import DEFAULT_PACK

PolicyChoice = Policy | PathLike | Iterable[PathLike] | None

_IGNORED_POLICY = "a policy inside a job, trial or task is not used unless --policy names it"


def check(
    paths: PathLike | Iterable[PathLike],
    policy: PolicyChoice = None,
    plan: PathLike | None = None,
    *,
    reviews: PathLike | None = None,
    baseline: BaselineChoice = None,
    fail_on: Severity = "error",
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    storage: Storage | None = None,
) -> Audit:
    """Audits everything under `paths`, or what owns the files among them.

    `policy` is a pack's name or a path, or several; by default the nearest `harbor-policy.yaml`, else the
    `default` pack. `plan` is an `audit-plan.json`, or a lock, whose own policy then judges; `policy` can only
    add rules to that. `baseline` is a file of accepted findings; by default the one beside the policy, unless
    there is a `plan`; False for none. Raises `HarborPolicyError` if nothing could be checked.
    """
    if fail_on not in SEVERITIES:
        raise UsageError(f"fail_on is one of {', '.join(SEVERITIES)}, not {fail_on!r}")
    storage = storage or Storage()
    with rare_collections():
        judging, given_plan, set_aside = choose_policy_and_plan(policy, plan, reviews, storage)
        accepted = choose_baseline(False if baseline is None and plan is not None else baseline, policy)
        targets = find_targets(paths, storage, [*judging.files, accepted.path])
        evidence, judging = gather(targets, judging, given_plan, storage, progress)
        evidence.run.not_checked += set_aside
        with open_executor(jobs, scheduler, light=evidence.is_light) as executor:
            return accepted.apply(audit_run(evidence, judging, executor, fail_on, progress))


def gather(
    targets: Targets, policy: Policy, plan: Plan | None, storage: Storage, progress: Progress | None
) -> tuple[Evidence, Policy]:
    """The first pass, and the policy to judge it by, which has no rules if there is nothing to judge."""
    evidence = read_run(targets.folders, storage, policy.tables, SecretScanner(policy.secrets), progress)
    if not targets.settle(evidence):
        policy = evolve(policy, rules=())
    hold_to_plans(evidence, plan, policy.tables)
    return evidence, policy


def choose_policy_and_plan(
    policy: PolicyChoice,
    plan: PathLike | None,
    reviews: PathLike | None = None,
    storage: Storage | None = None,
) -> tuple[Policy, Plan | None, tuple[NotChecked, ...]]:
    """The policy in force, the plan, and what was set aside. A compiled `Policy` is used as it is."""
    loaded = None if plan is None else load_plan(normalise(plan), storage or Storage())
    if loaded is None or loaded.plan.lock is None or isinstance(policy, Policy):
        judging, passed_over = choose_policy(policy, reviews)
        set_aside = (NotChecked(_IGNORED_POLICY, paths=tuple(passed_over)),) if passed_over else ()
        return judging, loaded.plan if loaded else None, set_aside
    from harbor_policy.plan.locked_policy import locked_policy

    added = load_policy(references) if (references := as_list(policy)) else None
    late = None if reviews is None else normalise(reviews)
    judging, overruled = locked_policy(loaded.plan.lock, loaded.policy, added, late)
    return judging, loaded.plan, overruled


def choose_policy(policy: PolicyChoice, reviews: PathLike | None = None) -> tuple[Policy, list[str]]:
    """The policy in force, and the policy files that were passed over because they lie in the evidence."""
    if isinstance(policy, Policy):
        return policy, []
    references = as_list(policy)
    passed_over: list[str] = []
    if not references:
        nearest, passed_over = nearest_policy()
        references = [nearest or DEFAULT_PACK]
    return load_policy(references, None if reviews is None else normalise(reviews)), passed_over


@contextmanager
def rare_collections() -> Iterator[None]:
    """Slows the collector for a while, and gives a library's caller its own pace back."""
    thresholds = gc.get_threshold()
    collect_rarely()
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
