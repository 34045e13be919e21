import shutil

import pytest

from tests.builders import finish_job, result, run_cli, span, write
from tests.compare.support import compare, found, options, with_policy, write_arm, write_pair


@pytest.mark.parametrize(
    ("changes", "rule", "named"),
    [
        ({"task_checksum": "edited"}, "task-checksum", "t0"),
        ({"config": {"environment": {"override_cpus": 8}}}, "environment", "override_cpus"),
        ({"config": {"verifier": {"env": {"JUDGE_MODEL": "small"}}}}, "scorer", "JUDGE_MODEL"),
        ({"config": {"agent_timeout_multiplier": 2}}, "budget", "agent_timeout_multiplier"),
        ({"config": options(temperature=1)}, "sampling", "temperature"),
        ({"job_config": {"retry": {"max_retries": 2}}}, "retries", "max_retries"),
        ({"job_config": {"n_concurrent_trials": 32}}, "concurrency", "32"),
        ({"model": "openai/model-a-0601"}, "entangled-factors", "model-a-0601"),
        ({"config": {"a_forks_setting": 1}}, "environment", "a_forks_setting"),
    ],
)
def test_a_confounded_comparison_shows_its_numbers_and_attributes_nothing(tmp_path, changes, rule, named):
    ran = compare(write_pair(tmp_path, [0] * 8, [1] * 8, **changes))
    assert (ran.status, found(ran, "error")) == (1, {f"compare/{rule}"})
    assert named in ran.json["findings"][0]["message"]
    assert ran.json["contrasts"][0]["estimate"] == 1
    assert f"confounded by {rule.replace('-', ' ')}, and attributes nothing" in ran.json["conclusion"]


def test_a_harnesss_own_options_and_other_spellings_are_no_confound(tmp_path):
    write_arm(tmp_path / "old", [0], config=options(temperature=1) | {"timeout_multiplier": 1.0})
    write_arm(tmp_path / "new", [1], version="2.0", config=options(temperature="1.0", prompt="terse"))
    ran = compare(tmp_path)
    assert (ran.status, found(ran, "note")) == (0, {"compare/harness-options"})


def test_settings_are_compared_task_by_task(tmp_path):
    long = {"config": {"timeout_multiplier": 3}}
    assert compare(write_pair(tmp_path / "same", [long, 1], [long, 1])).status == 0
    assert found(compare(write_pair(tmp_path / "swapped", [long, 1], [1, long])), "error") == {
        "compare/budget"
    }


def test_other_times_and_unrecorded_settings_are_warnings(tmp_path):
    write_pair(tmp_path, [0], [1], **span(7200, 7300))
    (tmp_path / "new" / "config.json").unlink()
    ran = compare(tmp_path)
    assert ran.status == 0 and found(ran, "warning") >= {"compare/different-times", "compare/unrecorded"}
    assert compare(tmp_path, "--fail-on", "warning").status == 1


def test_products_are_labelled_and_get_no_causal_claim(tmp_path):
    ran = compare(write_pair(tmp_path, [0] * 8, [1] * 8, agent="other", model="acme/model-b"))
    assert ran.status == 0 and ran.json["contrasts"][0]["significant"]
    assert "on their own defaults" in ran.json["conclusion"] and "made a difference" not in ran.out


def test_a_missing_task_is_named_and_leaves_every_cell_of_a_2_by_2(tmp_path):
    for name, outcomes in {"a1": [1, 1, 0], "a2": [1, 1, 0], "b1": [1, 1, 0], "b2": [1, 1]}.items():
        write_arm(tmp_path / name, outcomes, model=f"x/{name[0]}", version=name[1])
    ran = compare(tmp_path)
    assert (ran.status, found(ran, "error")) == (1, {"compare/missing-tasks"})
    assert ran.json["missing_tasks"] == [{"arm": "model=x/b, harness=agent@2", "tasks": ["t2"]}]
    assert {cell["mean"] for cell in ran.json["cells"]} == {1}
    assert ran.json["cells"][0]["mean_of_all_tasks"] == pytest.approx(2 / 3)


def test_a_deleted_failure_still_counts(tmp_path):
    write_pair(tmp_path, [[1, 0]], [[1, 0]])
    planned = {"task": {"path": "tasks/t0"}, "agent": result("t0__x")["config"]["agent"]}
    write(tmp_path / "new" / "lock.json", {"trials": [planned] * 2})
    shutil.rmtree(tmp_path / "new" / "t0__new1")
    ran = compare(tmp_path)
    assert (ran.json["cells"][1]["mean"], found(ran, "error")) == (0.5, {"compare/incomplete-arm"})


def test_a_waived_confound_stays_visible(tmp_path):
    write_pair(tmp_path, [0] * 8, [1] * 8, job_config={"n_concurrent_trials": 5})
    waiver = """waivers:
      - rule: compare/concurrency
        when: difference.treatment == ['5']
        reason: Idle hosts.
        expires: 2999-01-01
    """
    ran = compare(tmp_path, *with_policy(tmp_path, waiver))
    assert (ran.status, ran.json["waived"][0]["reason"]) == (0, "Idle hosts.")
    assert "with waived findings" in ran.json["conclusion"]


def test_nothing_is_attributed_when_no_rule_checks_comparability(tmp_path):
    policy = with_policy(tmp_path, "rules: [{id: 'compare/*', severity: off}]")
    assert "was not checked" in compare(write_pair(tmp_path, [0] * 8, [1] * 8), *policy).json["conclusion"]


def refusal(*arguments):
    ran = compare(*arguments)
    assert (ran.status, ran.out) == (2, "")
    return ran.err


def test_no_shared_tasks_are_refused(tmp_path):
    assert "no shared tasks" in refusal(write_pair(tmp_path, {"a": 1}, {"b": 1}))


def test_an_empty_arm_is_refused(tmp_path):
    assert "an empty arm" in refusal(write_arm(tmp_path / "only", [1]))
    pair, empty = write_pair(tmp_path / "pair", [1], [1]), tmp_path / "empty"
    empty.mkdir()
    assert f"an empty arm: there is no trial under {empty}" in refusal(pair, empty)
    finish_job(empty, n_total_trials=4)
    assert f"an empty arm: the job {empty} has no trial" in refusal(pair, empty)


def test_a_repeated_or_missing_task_identity_is_refused(tmp_path):
    namesakes = write_pair(tmp_path / "namesakes", [1], [[1, {"task_checksum": "another"}]])
    assert "two different tasks are named t0" in refusal(namesakes)
    copied = write_pair(tmp_path / "copied", [1], [1])
    shutil.copytree(next((copied / "new").glob("*__*")), copied / "new/again")
    assert "would count twice" in refusal(copied)
    assert "has no task_name" in refusal(write_pair(tmp_path / "nameless", [1], [{"task_name": None}]))


def test_a_task_edited_between_one_arms_jobs_is_a_confound(tmp_path):
    write_arm(write_pair(tmp_path, [1], [1]) / "newer", [1], version="2.0", task_checksum="edited")
    assert found(compare(tmp_path), "error") == {"compare/task-checksum"}


@pytest.mark.parametrize("format", ["text", "json", "markdown"])
def test_evidence_stays_text_and_secrets_stay_hidden(tmp_path, format):
    secret = "made-up-value-1234567890"
    config = {"environment": {"env": {"DB_PASSWORD": secret}}}
    write_pair(tmp_path, [0], [1], agent="\x1b]0;x\x07<img src=x>|[bold]", config=config)
    shown = run_cli("compare", tmp_path, "--format", format, "--verbose").out
    assert "DB_PASSWORD" in shown and "[bold]" in shown
    assert secret not in shown and "\x1b" not in shown
    if format == "markdown":
        assert "<img" not in "".join(shown.split("`")[::2])


def test_markdown_hides_addresses_and_home_folders(tmp_path):
    config = {"environment": {"kwargs": {"owner": "lovelace@example.org", "image": "/home/babbage/a.sif"}}}
    shown = run_cli("compare", write_pair(tmp_path, [0], [1], config=config), "--format", "markdown").out
    assert "[EMAIL]" in shown and "/home/[USER]/a.sif" in shown
    assert "lovelace" not in shown and "babbage" not in shown


def test_a_setting_that_only_the_jobs_record_confounds_too(tmp_path):
    write_arm(tmp_path / "old", [0, 1])
    write_arm(tmp_path / "new", [1, 1], version="2.0", job_config={"timeout_multiplier": 2})
    ran = compare(tmp_path)
    assert (ran.status, found(ran, "error")) == (1, {"compare/budget"})
    assert "confounded by budget" in ran.json["conclusion"]
