"""A policy with any one value spoilt is refused at a place in it, or else works in every command."""

from pathlib import Path

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.builders import exception, finish_job, run_cli, write, write_trial

SOUND = Path(__file__).with_name("every-key.yaml")
ODD = [None, "", [], {}, [None], {"a": None}, -1, 10**30, True, "*", "(", "{", "é", "\0", "../..", "1/0 > 0"]
COMMANDS = [
    ("test", "p.yaml"),
    ("rules", "p.yaml", "--verbose"),
    ("explain", "job/b__1", "--rule", "*", "--policy", "p.yaml"),
    ("diff", SOUND, "p.yaml"),
]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_trial("job", "a__1", commands=["cat /opt/秘密/k"])
    write_trial("job", "b__1", 0, exception_info=exception("X"))
    finish_job("job")


def slots(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from slots(node[key])


def test_the_sound_policy_judges():
    assert "lu « /opt/秘密/k »" in run_cli("check", "job", "--policy", SOUND).out


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.randoms(use_true_random=True), st.sampled_from(ODD))
def test_a_spoilt_value(random, value):
    policy = yaml.safe_load(SOUND.read_bytes())
    node, key = random.choice(list(slots(policy)))
    node[key] = value
    checked = run_cli("check", "job", "--policy", write("p.yaml", yaml.dump(policy, sort_keys=False)))

    if checked.status == 2:
        assert "p.yaml:" in checked.err or "has no rules" in checked.err
    else:
        assert not any("internal error" in run_cli(*command).err for command in COMMANDS)
