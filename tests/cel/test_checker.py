import pickle
import subprocess
import sys
from typing import Any

import pytest

from harbor_policy.cel.compiler import Environment
from harbor_policy.cel.errors import CompileError
from harbor_policy.cel.functions import FUNCTIONS, MACROS
from harbor_policy.cel.reflection import members_of
from tests.cel.model import Failure, Step, environment, faults, run
from tests.shared import ROOT


@pytest.mark.parametrize(
    ("text", "message", "blamed"),
    [
        (
            "(step.depth > 0 ? step : [].first(x, true)).name",
            "may be null",
            "step.depth > 0 ? step : [].first(x, true)",
        ),
        ("stpe.name", "did you mean 'step'?", "stpe"),
        ("has(step.failur)", "did you mean 'failure'?", "failur"),
        ("params.hiden", "did you mean 'hidden'?", "hiden"),
        ("hidden", "did you mean 'params.hidden'?", "hidden"),
        ("step.name.startswith('a')", "did you mean 'startsWith'?", "startswith"),
        ("step.args.exist(a, a == '')", "did you mean 'exists'?", "exist"),
        ("step.is_namd('a')", "did you mean 'is_named'?", "is_namd"),
        ("step.kind == 'reed'", "did you mean 'read'?", "'reed'"),
        ("step.kind in ['read', 'wirte']", "did you mean 'write'?", "'wirte'"),
        ("step.name == 1", "cannot compare string with int", "step.name == 1"),
        ("'a' in step.name", "contains", "'a' in step.name"),
        ("step.depth * 1.5", "convert with double()", "step.depth * 1.5"),
        ("step.name && true", "expected bool, found string", "step.name"),
        ("step.is_named(1)", "expected string, found int", "1"),
        ("step.is_named()", "takes (string, bool)", "is_named"),
        ("step.child", "call it", "child"),
        ("step.depth()", "without parentheses", "depth"),
        ("step.args.map(1, 2)", "takes (variable, value)", "map"),
        ("step.children.map(c, c.cost).sum()", "drop the nulls", "sum"),
        ("step.took > duration('1 hour')", "a duration is written like", "'1 hour'"),
    ],
)
def test_a_fault_names_its_place_and_the_way_out(text, message, blamed):
    [(found_message, found_blamed)] = faults(text)
    assert message in found_message
    assert found_blamed == blamed


def test_all_faults_come_at_once_and_cause_no_others():
    found = faults("step.nmae.size() > 1 && typo.exists(t, t.a + 1 > 2) || step.cost > 1", bool)
    assert [blamed for _, blamed in found] == ["nmae", "typo", "step.cost"]


def test_the_expected_type():
    assert faults("step.name", bool) == [("expected bool, found string", "step.name")]
    assert environment().compile("step.depth", float).function(Step(path="/a")) == 1
    assert str(environment().compile("step.children", list[Any]).type.element) == "Step"
    with pytest.raises(Exception, match="expected bool, found int"):
        environment().compile("step.raw", bool).function(Step(raw=1))


@pytest.mark.parametrize(
    "text",
    [
        "step.cost != null && step.cost > 1",
        "!(null == step.cost || step.cost <= 1)",
        "step.cost == null ? false : step.cost > 1",
        "has(step.cost) && step.cost > 1",
        "step.cost == 2 && step.cost > 1",
        "(step.cost != null && true || step.cost != null) && step.cost > 1",
        "(step.name == '' ? false : step.cost != null) && step.cost > 1",
        "cel.bind(c, step.cost, c != null && step.cost > 1)",
        "cel.bind(c, step.cost, step.cost != null && c > 1)",
        "cel.bind(known, step.cost != null, known && step.cost > 1)",
        "priced && step.cost > 1",
        "step.cost != null && dear",
        "costly != null && costly.cost > 1",
        "step.child('a') != null && step.child('a').name == 'a'",
        "step.children.filter(c, c.cost != null).map(c, c.cost).sum() > 1",
        "step.children.map(c, c.cost != null, c.cost).exists(cost, cost > 1)",
        "step.children.map(c, c.cost).filter(cost, cost != null).sum() > 1",
    ],
)
def test_a_guard_covers_a_nullable(text):
    definitions = {
        "priced": "step.cost != null",
        "dear": "step.cost > 1",
        "costly": "step.children.first(c, c.cost != null)",
    }
    assert run(text, Step(cost=2.0, children=[Step("b"), Step("a", cost=2.0)]), **definitions) is True
    assert run(text, Step(children=[Step("b")]), **definitions) is False


@pytest.mark.parametrize(
    "text",
    [
        "step.cost > 1",
        "step.cost > 1 && step.cost != null",
        "step.cost != null || step.cost > 1",
        "step.cost != 1.0 && step.cost > 1",
        "(step.cost != null || step.name == '') && step.cost > 1",
        "step.cost != null ? true : step.cost > 1",
        "step.failure != null && step.failure.code > 1",
        "step.child('a') != null && step.child('b').name == ''",
        "step.cost != null && step.children.exists(step, step.cost > 1)",
        "step.children.exists(c, c.cost != null) && step.children.all(c, c.cost > 1)",
        "(step.children.filter(c, c.cost != null) + step.children).exists(c, c.cost > 1)",
        "has(step.failure.code)",
    ],
)
def test_an_unguarded_nullable_is_refused(text):
    [(message, _)] = faults(text)
    assert "may be null; guard it" in message


def test_a_given_condition_guards_too():
    program = environment().compile("step.failure.message", given="step.failure != null && typo")
    assert program.function(Step(failure=Failure("boom"))) == "boom"
    with pytest.raises(CompileError):
        environment().compile("step.children.all(c, c.cost > 1)", given="cel.bind(c, [step][0], has(c.cost))")


def test_definitions_are_hygienic():
    assert run("['x'].map(step, own_name + step)", own_name="step.name") == ["firstx"]
    assert faults("[1].all(n, positive)", positive="n > 0")[0][1] == "n"
    each = environment(positive="n > 0").with_variable("n", int)
    assert each.compile("positive").function(Step(), 1) is True


def test_a_fault_in_a_definition_points_into_it_once():
    assert [blamed for _, blamed in faults("bad && bad", bad="step.nmae == ''")] == ["nmae"]
    assert faults("bad", bad="1 +") == [("the expression ends too early", "+")]
    assert faults("a", a="b", b="!a") == [("'a' is defined in terms of itself: a -> b -> a", "a")]


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("step.kind == 'read' && step.depth > 1", {"read"}),
        ("step.depth > 1 && step.kind in params.kinds", {"read", "list"}),
        ("(step.kind == 'read' && step.depth > 1) || 'write' == step.kind", {"read", "write"}),
        ("step.kind in params.kinds && !(step.kind != 'list')", {"list"}),
        ("step.kind == 'read' || step.depth > 1", None),
        ("step.kind != 'read'", None),
        ("!(step.kind in params.kinds)", None),
        ("step.children.exists(step, step.kind == 'read')", None),
    ],
)
def test_only_if(text, kinds):
    assert environment().compile(text).only_if == ({"step.kind": kinds} if kinds else {})


def test_uses():
    program = environment(deep="step.depth > 1").with_variable("n", int).compile("deep && step.is_named('a')")
    assert program.uses == (("Step", "depth", 5, "deep"), ("Step", "is_named", 13, None))
    assert program.variables_used == {"step"}


def test_what_a_schema_can_list():
    members = {member.name: (str(member.type), member.kind) for member in members_of(Step)}
    assert members["cost"] == ("double or null", "field")
    assert members["depth"] == ("int", "property")
    assert members["is_named"] == ("bool", "method")
    assert FUNCTIONS[".trim"].signatures == ["string.trim() -> string"]


def test_a_name_imported_only_for_type_checking(tmp_path, monkeypatch):
    package = tmp_path / "graph_of_two"
    package.mkdir()
    (package / "__init__.py").touch()
    (package / "owner.py").write_text("import attrs\n@attrs.define\nclass Owner:\n name: str")
    (package / "pet.py").write_text("import attrs\n@attrs.define\nclass Pet:\n owners: list['Owner']")
    monkeypatch.syspath_prepend(tmp_path)
    from graph_of_two.pet import Pet

    assert str(Environment({"pet": Pet}).compile("pet.owners.map(o, o.name)").type) == "list<string>"


def test_a_pickled_program_loads_without_the_compiler_and_compiles_patterns_late():
    program = Environment({"s": str}).compile("s != '' && s.matches('a+b')")
    script = """
import pickle, sys
program = pickle.load(sys.stdin.buffer)
assert program.function('') is False
assert not {'celpy', 'lark', 're2', 'harbor_policy.cel.checker'} & set(sys.modules)
assert program.function('aab') is True
"""
    assert subprocess.run([sys.executable, "-c", script], input=pickle.dumps(program)).returncode == 0


def test_the_manual_names_every_function():
    manual = (ROOT / "docs/cel.md").read_text(encoding="utf-8")
    names = [*FUNCTIONS, *(form.partition("(")[0].rpartition(".")[2] for form in MACROS)]
    assert [name for name in names if f"{name}(" not in manual] == []
