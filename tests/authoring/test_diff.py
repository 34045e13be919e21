import subprocess

import pytest

import harbor_policy
from tests.builders import exception, finish_job, run_cli, write, write_trial

OLD = """\
policy: team
version: 1.0
params: {limit: {type: double, default: 500}, names: {type: list<string>, default: [a, b]}}
expressions: {slow: trial.seconds != null && trial.seconds > params.limit}
attribution:
  - {id: crash, when: trial.exception != null, execution: unknown}
  - {id: fine, execution: complete}
rewards: [{id: plain}]
scoring: {flagged_when: size(trial.findings) > 0}
rules:
  - {id: team/slow, deny: slow, message: too slow}
  - {id: team/failed, deny: trial.task.name == 'b' && !trial.passed, severity: note}
waivers:
  - {rule: team/failed, when: trial.name == 'x', reason: one, expires: 2099-01-01}
  - {rule: team/failed, when: trial.name == 'y', reason: two, expires: 2099-01-01}
tools: {Peek: {path: [file]}}
"""


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_trial("job", "a__1", 1)
    write_trial("job", "b__1", 0, commands=None)
    write_trial("job", "c__1", 1, exception_info=exception("Crash"))
    finish_job("job")
    write("old.yaml", OLD)


def diff_with(*edits, arguments=("--format", "json")):
    text = OLD
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    ran = run_cli("diff", "old.yaml", write("new.yaml", text), "job", *arguments)
    assert ran.status == 0, ran.err
    return ran


def changes(document):
    return [(each["section"], each["name"], each["kind"]) for each in document["changes"]]


def swapped(first):
    lines = OLD.splitlines(keepends=True)
    index = next(number for number, line in enumerate(lines) if first in line)
    return lines[index] + lines[index + 1], lines[index + 1] + lines[index]


def test_layout_is_no_change():
    document = diff_with(
        ("deny: slow, message: too slow", "message: 'too  slow', for: trial, severity: error, deny: (slow)"),
        ("== 'b' && !", '=="b"\n      && ! '),
        swapped("reason: one"),
        ("version: 1.0", "version: 1.0 # a comment"),
    ).json

    assert [document[key] for key in ("changes", "trials", "findings", "scores")] == [[]] * 4


@pytest.mark.parametrize(
    ("edit", "change"),
    [
        (("severity: note", "severity: off"), ("rules", "team/failed", "changed")),
        (("== 'b'", "== 'b '"), ("rules", "team/failed", "changed")),
        (("rules:\n", "rules:\n  - {id: team/new, deny: 'false'}\n"), ("rules", "team/new", "added")),
        (("[a, b]", "[a, c]"), ("params", "names", "changed")),
        (("> params", ">= params"), ("expressions", "slow", "changed")),
        (swapped("id: crash"), ("attribution", "(order)", "changed")),
        (("{id: plain}", "{id: plain, pass_when: reward > 0.5}"), ("rewards", "plain", "changed")),
        (("> 0}", "> 1}"), ("scoring", "flagged_when", "changed")),
        ((swapped("reason: one")[0].splitlines(True)[0], ""), ("waivers", "team/failed (2)", "removed")),
        (("[file]", "[name]"), ("tools", "Peek", "changed")),
    ],
)
def test_each_part_of_a_policy_is_compared(edit, change):
    assert changes(diff_with(edit).json) == [change]


def test_verdicts_findings_and_scores_that_change():
    document = diff_with(("default: 500", "default: 50"), ("execution: unknown", "execution: complete")).json
    crashed = next(each for each in document["trials"] if each["name"] == "c__1")
    [score] = document["scores"]

    assert document["verdict"] == {"old": "pass", "new": "fail"}
    assert [(each["kind"], each["rule"]) for each in document["findings"]] == [("added", "team/slow")] * 3
    assert {"key": "objective", "old": "unscored", "new": "pass"} in crashed["differences"]
    assert {"key": "passed", "old": 1, "new": 2} in score["differences"]
    assert {"key": "passed_unflagged", "old": 1, "new": 0} in score["differences"]


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (("severity: note", "severity: error"), [("changed", "note", "error")]),
        (("severity: note", "severity: off"), [("removed", "note", None)]),
        (("== 'x'", "== 'b__1'"), [("changed", "note", "waived")]),
        (("severity: note", "severity: note, message: reworded"), []),
    ],
)
def test_a_finding_is_followed_through_a_change(edit, expected):
    found = [each for each in diff_with(edit).json["findings"] if each["rule"] == "team/failed"]

    assert [(each["kind"], each["old"], each["new"]) for each in found] == expected


def test_a_new_rule_that_lacks_evidence_is_said_to_be_not_checked():
    edit = "rules:\n", "rules:\n  - {id: team/new, for: action, deny: 'false'}\n"

    assert diff_with(edit).json["not_checked"] == [{"rule": "team/new", "old": 0, "new": 1}]


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_people_see_both_policies_and_no_markup_or_control_from_them(format):
    edits = (
        ("default: 500", "default: 50"),
        ("too slow", '"<b>@all \\e[2J"'),
        ("version: 1.0", "version: 1.10"),
    )
    out = diff_with(*edits, arguments=("--format", format)).out

    assert "team 1.0 (sha256:" in out and "team 1.10 (sha256:" in out
    assert "value: 500 → 50" in out and "goes from pass to fail" in out and "\x1b" not in out
    assert format == "text" or "<b>" not in "".join(out.split("`")[::2])


def test_a_large_difference_fits_a_screen_unless_all_is_asked_for():
    brief, whole = (run_cli("diff", "old.yaml", "default", "job", *more).out for more in ([], ["-v"]))

    assert len(brief.splitlines()) <= 60 < len(whole.splitlines()) and "--verbose" in brief


def commit():
    for command in ("init -q", "add -A", "-c user.name=t -c user.email=t@example.invalid commit -qm policy"):
        subprocess.run(["git", *command.split()], check=True)


@pytest.mark.parametrize("old", ["HEAD", "HEAD:harbor-policy.yaml", "HEAD:./old.yaml"])
def test_a_revision_brings_the_files_that_its_policy_extends(old):
    write("harbor-policy.yaml", "extends: [old.yaml]")
    commit()
    write("old.yaml", OLD.replace("500", "50"))

    assert changes(run_cli("diff", old, ".", "--format", "json").json) == [("params", "limit", "changed")]


@pytest.mark.parametrize(
    ("old", "words"),
    [
        ("HEAD:new.yaml", "no such policy in that revision"),
        ("defualt", "did you mean 'default'?"),
        ("v9", "git"),
    ],
)
def test_a_policy_that_is_not_there_is_refused(old, words):
    commit()
    ran = run_cli("diff", old, write("new.yaml", OLD))

    assert ran.status == 2 and words in ran.err


COMPARISON = """
comparisons:
  models:
    factors: {model: trial.system.id}
    success: trial.passed && true
    slices: {a: trial.task.name == 'a'}
    budgets: {time: {spent: trial.seconds, unit: s}}
"""


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [
        ("model: trial.system.id", "model: {level: (trial.system.id)}", False),
        ("passed && true", "passed&&true", False),
        ("== 'a'", '=="a"', False),
        ("spent: trial.seconds", "spent: (trial.seconds)", False),
        ("== 'a'", "== 'b'", True),
        ("model: trial.system.id", "model: trial.task.name", True),
    ],
)
def test_layout_inside_a_comparison_is_no_change(old, new, counts):
    files = write("a.yaml", OLD + COMPARISON), write("b.yaml", OLD + COMPARISON.replace(old, new))
    found = changes(run_cli("diff", *files, "--format", "json").json)
    assert found == [("comparisons", "models", "changed")] * counts


def test_a_score_name_is_not_read_as_an_expression():
    ran = diff_with(("scoring: {", "scoring: {score_name: our own score, "))
    assert changes(ran.json) == [("scoring", "score_name", "added")]


@pytest.mark.parametrize(
    "change",
    [
        "rules: [{id: team/lists, for: action, deny: action.kind == 'list'}]",
        "rules: [{id: gaming/*, severity: 'off'}]\nrewards: [{id: never, pass_when: reward > 2}]",
        "programs: {ls: {}, cat: {}}",
    ],
    ids=["a rule", "a contract", "a table"],
)
def test_each_audit_is_the_one_that_check_gives(change):
    write_trial("job", "d__1", commands=["cat /tests/test.sh", "echo 1 > /logs/verifier/reward.txt"])
    policies = "default", write("new.yaml", f"extends: [default]\n{change}")
    effects = harbor_policy.diff(*policies, "job").effects

    assert effects.findings
    for audit, policy in zip((effects.old, effects.new), policies, strict=True):
        alone = harbor_policy.check("job", policy)
        assert (audit.findings, audit.not_checked) == (alone.findings, alone.not_checked)
        assert [(t.objective, t.summary) for t in audit.trials] == [
            (t.objective, t.summary) for t in alone.trials
        ]


def test_a_rule_that_is_switched_off_need_not_parse():
    document = diff_with(("deny: slow,", "deny: 'slow &&', severity: 'off',")).json

    assert ("rules", "team/slow", "changed") in changes(document)
