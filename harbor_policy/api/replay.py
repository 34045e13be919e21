"""`replay`: writes the Harbor jobs that test each task's stability and its verifier."""

import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from attrs import evolve, frozen

from harbor_policy.api.check import PolicyChoice, check, choose_policy_and_plan
from harbor_policy.api.targets import PathLike, as_list
from harbor_policy.atomic import PRIVATE, Output, naming_failures, sole_writer, write_outputs
from harbor_policy.errors import PlanError, UsageError
from harbor_policy.evidence.files import Folder, as_text
from harbor_policy.evidence.jsonfile import JsonObject
from harbor_policy.evidence.limits import LOG_BYTES
from harbor_policy.evidence.run import normalise
from harbor_policy.evidence.storage import Storage
from harbor_policy.model.plan import Lock, LockedTask
from harbor_policy.model.task import Task
from harbor_policy.model.trial import Trial
from harbor_policy.paths import is_really_within
from harbor_policy.plan.job_config import read_job_config, shared_settings
from harbor_policy.plan.reading import faults_raised, raise_any
from harbor_policy.plan.replay_jobs import SETUP_KEYS, SOURCES, ReplayJob, ReplayWriter, Subject
from harbor_policy.plan.settings import is_withheld
from harbor_policy.plan.task_sources import changed_files, folders_of, has_changed, task_at
from harbor_policy.policy.compiled import Policy
from harbor_policy.policy.replays import RegisteredReplays, registered_replays

_RUBRIC_FILE = re.compile(r"(steps/[^/]+/)?tests/.*\.toml")
_JUDGE_TABLE = re.compile(r"(?m)^[ \t]*\[+judge\b")


@frozen
class Replays:
    jobs: tuple[ReplayJob, ...]
    """The configurations that were written, in the order in which to run them."""
    not_at_hand: tuple[str, ...]
    """The lock's registry tasks and datasets of which no copy was given. They are not replayed."""


def replay(
    paths: PathLike | Iterable[PathLike] | None,
    output: PathLike,
    policy: PolicyChoice = None,
    plan: PathLike | None = None,
    *,
    config: PathLike | None = None,
) -> Replays:
    """Writes job configurations into the folder `output`, for a lock's tasks or those under `paths`.

    A finished trial under `paths` becomes its task's frozen candidate; otherwise the oracle's work does.
    `config` is a Harbor job configuration whose sandbox and verifier settings replace the lock's.
    """
    folder, storage = normalise(output), Storage()
    _refuse_taken(folder)
    judging, given, _ = choose_policy_and_plan(policy, plan)
    lock = _sound_lock(given.lock, plan) if given else None
    if (registered := registered_replays(judging)) is None:
        raise PlanError(f"the policy '{judging.info.name}' registers no replays; extend `default`")
    named = as_list(paths) or ([] if lock else ["."])
    found = check(named, evolve(judging, rules=()), baseline=False) if named else None
    tasks = _tasks(lock, found.tasks if found else (), judging, storage)
    chosen_setup = None if config is None else _read_setup(normalise(config), storage)
    writer = ReplayWriter(registered, folder)
    writer.add(
        [
            Subject(
                task,
                setup,
                _is_judged(task, registered, storage),
                _candidate(task, found.trials if found else ()),
            )
            for task in tasks
            for setup in ([chosen_setup] if chosen_setup is not None else _locked_setups(lock, task))
        ]
    )
    _write(writer, folder, tasks)
    return Replays(tuple(writer.jobs), tuple(_not_at_hand(lock, tasks)) if lock else ())


def _refuse_taken(folder: str) -> None:
    if os.path.lexists(folder) and (not os.path.isdir(folder) or os.listdir(folder)):
        raise UsageError(f"{folder} is taken; name a new or empty folder for the replays")


def _sound_lock(lock: Lock | None, file: PathLike | None) -> Lock:
    if lock is None or not lock.intact:
        raise PlanError(f"{file} {'is not a lock' if lock is None else 'was edited after it was written'}")
    return lock


def _tasks(lock: Lock | None, found: Sequence[Task], policy: Policy, storage: Storage) -> list[Task]:
    tasks = list(found)
    if lock is not None:
        hashed = {name: task for name, task in lock.tasks.items() if task.checksums}
        from_registry = len(hashed) < len(lock.tasks) or any(
            not d.listed for j in lock.jobs for d in j.datasets
        )
        tasks = [_folder_of(task, lock, found, policy, storage) for task in hashed.values()]
        tasks += [task for task in found if from_registry and task.name not in hashed]
    if not tasks:
        raise UsageError("there is no task to replay; name the tasks' folders, or a lock with --plan")
    return tasks


def _folder_of(
    locked: LockedTask, lock: Lock, found: Sequence[Task], policy: Policy, storage: Storage
) -> Task:
    nearby = (task_at(path, storage, policy.tables) for path in folders_of(locked, lock))
    versions = [task for task in (*found, *nearby) if task is not None and task.name == locked.name]
    for task in versions:
        if not has_changed(locked, task):
            return task
    if versions:
        changes = ", ".join(changed_files(locked, versions[0]))
        raise PlanError(f"{versions[0].path} is not the task that was registered: {changes}")
    raise PlanError(f"the task {locked.name} is not at {locked.path or 'hand'}; name its folder as a PATH")


def _not_at_hand(lock: Lock, tasks: Sequence[Task]) -> Iterator[str]:
    names = {task.name for task in tasks}
    yield from (name for name in lock.tasks if name not in names)
    if names <= lock.tasks.keys():
        yield from dict.fromkeys(each.name for job in lock.jobs for each in job.datasets if not each.listed)


def _setup(settings: JsonObject) -> JsonObject:
    return {key: settings[key] for key in SETUP_KEYS if settings.get(key)}


def _read_setup(path: str, storage: Storage) -> JsonObject:
    config = read_job_config(path, storage)
    settings = shared_settings(config)
    raise_any(config.problems, storage)
    return _setup(settings)


def _locked_setups(lock: Lock | None, task: Task) -> list[JsonObject]:
    """A task that runs in two sandboxes is replayed in both."""
    if lock is None:
        return [{}]
    jobs = [job for job in lock.jobs if task.name in job.tasks] or lock.jobs[:1]
    for job in jobs:
        if is_withheld(_setup(dict(job.settings))):
            raise PlanError(
                f"the lock leaves out a secret or a path that the sandbox needs; add --config {job.config}"
            )
    return list(
        {
            json.dumps(setup, sort_keys=True): setup for setup in (_setup(dict(j.settings)) for j in jobs)
        }.values()
    )


def _is_judged(task: Task, registered: RegisteredReplays, storage: Storage) -> bool:
    """Whether the policy says so, or a Reward Kit rubric among its tests names a judge."""
    folder = Folder(storage.store_for(task.path), task.path)
    rubrics = (folder.read(file.name, LOG_BYTES) for file in task.files if _RUBRIC_FILE.fullmatch(file.name))
    with faults_raised():
        return any(
            fnmatchcase(task.name, pattern) for pattern in registered.params.get("judged_tasks", ())
        ) or any(_JUDGE_TABLE.search(as_text(rubric or b"")) for rubric in rubrics)


def _candidate(task: Task, trials: Sequence[Trial]) -> str:
    """A pass is preferred, since work that fails at once exercises little of the verifier."""
    scored = [
        t for t in trials if t.counted and t.objective != "unscored" and t.task.checksum in task.checksums
    ]
    ranked = sorted(scored, key=lambda trial: (not trial.passed, trial.path))
    return next((trial.path for trial in ranked if any(artifact.present for artifact in trial.artifacts)), "")


def _write(writer: ReplayWriter, folder: str, tasks: Sequence[Task]) -> None:
    for task in tasks:
        if is_really_within(folder, task.path):
            raise UsageError(f"{folder} lies inside the task {task.path}, and would change its checksum")
    # A configuration that was given may hold secrets.
    jobs = [
        Output(job.file, (json.dumps(job.config, indent=2) + "\n").encode(), PRIVATE) for job in writer.jobs
    ]
    with naming_failures(folder):
        os.makedirs(folder, exist_ok=True)
    with sole_writer(folder), naming_failures(folder):
        _refuse_taken(folder)  # Another run may have filled it meanwhile.
        try:
            for link, trial in writer.links.items():
                os.makedirs(os.path.dirname(link), exist_ok=True)
                os.symlink(os.path.abspath(trial), link, target_is_directory=True)
            write_outputs(*jobs)
        except BaseException:
            shutil.rmtree(os.path.join(folder, SOURCES), ignore_errors=True)
            raise
