"""A lock, archived attempts and the diagnosis of tasks, for people and as plain data."""

import shlex
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import attrs

from harbor_policy.model.audit import Audit, PlannedRun
from harbor_policy.model.plan import Plan
from harbor_policy.model.replay import Layer, ReplayVerdict, TaskReplay
from harbor_policy.model.system import CostTotals
from harbor_policy.printable import escape_controls
from harbor_policy.report import wording
from harbor_policy.report.terminal import Painter
from harbor_policy.report.wording import counted

if TYPE_CHECKING:
    from harbor_policy.plan.replay_jobs import ReplayJob

VERDICTS: dict[ReplayVerdict, str] = {
    "scorer_unstable": "scorer unstable",
    "oracle_failing": "oracle failing",
    "gameable": "gameable",
    "not_replayed": "not replayed",
    "agent_variation": "variation is the agent's",
}
"""The worst first."""

_MOST_TASKS = 8
_MARKS = {"failed": " FAILS", "incomplete": " incomplete"}

Text = Callable[[str], str]


def registered(plan: Plan) -> str:
    """What `register` says of the lock that it wrote."""
    assert plan.lock is not None
    lock, systems = plan.lock, [system for job in plan.lock.jobs for system in job.systems]
    counts = {"task": len(lock.tasks), "system": len(systems), "trial": plan.expected_trials}
    lines = [f"Registered {', '.join(counted(n, noun) for noun, n in counts.items())} in {plan.source.file}"]
    lines += [f"Digest {lock.digest}"]
    for dataset in dict.fromkeys(each for job in lock.jobs for each in job.datasets if not each.listed):
        pin = "pinned by its digest" if dataset.digest else f"unpinned, but for its version {dataset.version}"
        lines += [f"{dataset.name} is {pin}; its tasks were neither counted nor audited (see --dataset)"]
    for agent in dict.fromkeys(system.agent for system in systems if not system.version):
        lines += [f"The version of {agent} is unpinned, so it must be the same in every trial"]
    if lock.amendments:
        lines += [f"Amended {', '.join(lock.amendments[-1].changed)}; kept {lock.amendments[-1].kept_as}"]
    return _page(lines)


def replays_written(
    jobs: "Sequence[ReplayJob]", not_at_hand: Sequence[str], folder: str, lock: str | None
) -> str:
    """What `replay` says: commands that can be pasted into a shell."""
    trials = counted(sum(job.trials for job in jobs), "trial")
    lines = [f"# {trials} in {counted(len(jobs), 'job')}; run them in this order, from this folder"]
    lines += [
        f"harbor run --config {shlex.quote(job.file)}  # {counted(job.trials, 'trial')}" for job in jobs
    ]
    lines += [shlex.join(["harbor-policy", "check", folder, *(["--plan", lock] if lock else [])])]
    lines += [f"# {name} is not replayed: download it, and name its folder as a PATH" for name in not_at_hand]
    return _page(lines)


def _page(lines: Sequence[str]) -> str:
    return "".join(f"{escape_controls(line)}\n" for line in lines)


def plan_lines(audit: Audit, paint: Painter) -> Iterator[str]:
    for planned in audit.run.plans:
        if lock := planned.lock:
            amended = f", with {counted(len(lock.amendments), 'amendment')}" if lock.amendments else ""
            when = f"registered {lock.created_at:%Y-%m-%d %H:%M %Z}{amended}"
            yield paint(f"Lock {planned.source.file} ({lock.digest[:19]}), {when}", "dim")


def attempt_lines(audit: Audit, paint: Painter) -> Iterator[str]:
    rows = [
        [
            system.id,
            f"{attempts.earlier:,}",
            *(
                f"{wording.fraction(rate)} ({wording.interval(rate)})"
                for rate in (attempts.first, attempts.final)
            ),
            _cost(attempts.cost),
        ]
        for system in audit.run.systems
        if (attempts := system.attempts)
    ]
    if rows:
        yield paint.table(
            ["System", "Replaced", "First attempt", "Final attempt", "Cost of all attempts"], rows
        )


def _cost(cost: CostTotals) -> str:
    """Missing costs are never shown as zero."""
    known = cost.complete_trial_count
    return f"${cost.complete_total_usd:,.2f} (n={known:,})" if known else "not recorded"


def replay_lines(audit: Audit, paint: Painter, *, verbose: bool) -> Iterator[str]:
    order = list(VERDICTS)
    records = sorted(audit.run.replays, key=lambda record: order.index(record.verdict))
    replayed = [each for each in records if any(layer.state != "not_run" for layer in each.layers.values())]
    if shown := replayed if verbose else replayed[:_MOST_TASKS]:
        names = [name for name in shown[0].layers if any(r.layers[name].state != "not_run" for r in shown)]
        rows = [
            [r.task, VERDICTS[r.verdict], *(_cell(r.layers[name]) for name in names), _agents(r)]
            for r in shown
        ]
        yield paint.table(["Task", "Verdict", *map(str.title, names), "Agents"], rows, left=2)
        least = {name: wording.percent(shown[0].layers[name].threshold) for name in names}
        yield paint("Thresholds: " + ", ".join(f"{name} {share}" for name, share in least.items()), "dim")
    if len(shown) < len(records):
        counts = Counter(record.verdict for record in records)
        summary = ", ".join(f"{VERDICTS[verdict]} ({n:,})" for verdict, n in counts.items())
        yield paint(f"Tasks: {summary}", "dim")


def _cell(layer: Layer) -> str:
    if layer.state == "not_run":
        return "-"
    return f"{wording.fraction(layer.rate)} ({wording.interval(layer.rate)}){_MARKS.get(layer.state, '')}"


def _agents(record: TaskReplay) -> str:
    return wording.fraction(record.agent) if record.agent.n else "-"


def plan_data(planned: PlannedRun, text: Text) -> dict[str, Any]:
    data = {
        "file": text(planned.source.file),
        "expected_trials": planned.expected_trials,
        "jobs": [text(job.path) for job in planned.jobs],
        "started_at": planned.started_at and planned.started_at.isoformat(),
    }
    if (lock := planned.lock) is None:
        return data | {"lock": None}
    amendments = [
        {
            "reason": text(each.reason),
            "made_at": each.made_at and each.made_at.isoformat(),
            "changed": list(map(text, each.changed)),
            "replaces": text(each.replaces),
        }
        for each in lock.amendments
    ]
    facts = {"digest": lock.digest, "intact": lock.intact, "created_at": lock.created_at.isoformat()}
    return data | {"lock": facts | {"seed": lock.seed, "amendments": amendments}}


def replay_data(record: TaskReplay, text: Text) -> dict[str, Any]:
    layers = {
        name: {
            "state": layer.state,
            **attrs.asdict(layer.rate),
            "threshold": layer.threshold,
            "required_runs": layer.required_runs,
            "unscored": layer.unscored,
            "details": list(map(text, layer.details)),
        }
        for name, layer in record.layers.items()
    }
    return {
        "task": text(record.task),
        "checksum": text(record.checksum) or None,
        "verdict": record.verdict,
        "layers": layers,
        "agent": attrs.asdict(record.agent),
        "visible_files": record.inventory and record.inventory.files,
        "pins": {text(name): text(str(value)) for name, value in record.pins.items()},
    }
