import math
from datetime import timedelta

import pytest

from harbor_policy.cel.errors import EvaluationError, Unavailable
from harbor_policy.cel.evaluate import evaluate
from harbor_policy.cel.program import describe_failure
from tests.cel.model import Step, exactly, run

STEP = Step(
    path="/app/src/main.py",
    args=("-r", "x"),
    tags=frozenset("cab"),
    scores={"style": 1.0},
    raw={"n": 1, "yes": True, "none": None, "items": [{"a": 2.5}]},
)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("step.scores.style == 1 && step.scores['style'] >= 1 && 'style' in step.scores", True),
        ("step.args == ['-r', 'x'] && step.args + ['y'] == ['-r', 'x', 'y']", True),
        ("[step.tags, 'a' in step.tags, step.tags.size(), step.tags[0]]", [["a", "b", "c"], True, 3, "a"]),
        ("[has(step.path), has(step.children), has(step.cost), has(step.depth)]", [True, False, False, True]),
        ("step.is_named('fir', true) && !step.is_named('fir')", True),
        ("step.raw.items[0].a > step.raw.n", True),
        ("[has(step.raw.none), has(step.raw.gone), has(step.raw.none.deeper)]", [True, False, False]),
        ("step.raw.yes == 1 || step.raw.n == true || step.raw.yes in [1] || step.raw.yes in {1: 1}", False),
        ("type(step.raw.n) == int && type(step.raw.items) == list", True),
        ("step.started + step.took > timestamp('2026-01-02T01:01:00+01:00')", True),
        ("step.took - duration('1m')", timedelta(seconds=30)),
        ("string(-1 * 0 == 0 ? duration('-1.5s') : step.took)", "-1.5s"),
        ("[step.path.basename(), step.path.dirname()]", ["main.py", "/app/src"]),
        ("['/a/', '/', 'a', ''].map(p, p.basename() + '|' + p.dirname())", ["a|/", "|/", "a|", "|"]),
        ("step.path.containsAny(['nope', 'src']) && !step.path.containsAny(step.args)", True),
        ("[1, 1.0, true, 'a', [1], [1.0], 'a'].distinct()", [1, True, "a", [1]]),
        ("[[1], [], [2, 3]].flatten().slice(1, 3).reverse()", [3, 2]),
        ("[['b', 'a'].sort(), [2, 0.5].sort()]", [["a", "b"], [0.5, 2]]),
        ("[[1, 2].sum(), [1, 0.5].sum(), [0.5].filter(x, false).sum(), [].sum()]", [3, 1.5, 0.0, 0]),
        ("[[2, 1].min(), ['a', 'b'].max(), math.least(1, 0.5), math.greatest([1, 2])]", [1, "b", 0.5, 2]),
        ("[1.0, 0.0 / 0.0].max()", math.nan),
        ("[math.round(2.5), math.round(-2.5), math.floor(-0.5), math.abs(-1)]", [3.0, -3.0, -1.0, 1]),
        ("math.isNaN(0.0 / 0.0) && math.isInf(-1.0 / 0.0) && math.isFinite(step.raw.n)", True),
        ("[1, 2, 3].groupBy(n, n > 1, string(n % 2))", {"0": [2], "1": [3]}),
        ("['a b a', 'b', ''].groupBy(s, s.findAll('[ab]'))", {"a": ["a b a"], "b": ["a b a", "b"]}),
        ("[[1, 2, 3].first(n, n > 1), [1].first(n, n > 1)]", [2, None]),
    ],
)
def test_values(text, value):
    assert exactly(evaluate(text, {"step": STEP})) == exactly(value)


def test_a_list_of_objects_is_typed():
    assert evaluate("steps.map(s, s.depth)", {"steps": [STEP]}) == [3]


@pytest.mark.parametrize(
    "text",
    [
        "step.args[-1]",
        "step.raw.gone",
        "step.raw.n.a",
        "step.raw.n && true",
        "step.raw.yes + 1",
        "step.raw.n.exists(x, true)",
        "step.raw.n.glob('*')",
        "step.raw.items.sum()",
        "step.args.filter(a, false).min()",
        "step.log",
    ],
)
def test_failures(text):
    with pytest.raises(EvaluationError):
        evaluate(text, {"step": STEP})


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("step.log == '' || true", True),
        ("step.log == '' && step.depth > 9", False),
        ("step.depth == 3 && step.log == '' && step.name == ''", False),
        ("step.args.exists(a, a == 'x' || step.log == a)", True),
        ("step.args.all(a, a != 'x' && step.log == a)", False),
        ("cel.bind(log, step.log, step.depth > 9 && log == '')", False),
    ],
)
def test_missing_evidence_that_cannot_matter_is_absorbed(text, value):
    assert run(text, STEP) is value


@pytest.mark.parametrize(
    "text",
    [
        "step.log == '' || false",
        "!(step.log == '' && step.depth == 3)",
        "step.log.glob([])",
        "step.args.exists(a, step.log == a)",
        "step.args.filter(a, step.log == a)",
        "cel.bind(log, step.log, log.contains('a') && step.depth == 3)",
        "step.raw.gone == 1 || step.log == '' || step.args[9] == ''",
    ],
)
def test_missing_evidence_that_matters_comes_out_unchanged(text):
    with pytest.raises(Unavailable) as caught:
        run(text, STEP)
    assert caught.value.reason == describe_failure(caught.value) == "the log is missing"


def test_more_nested_blocks_than_python_allows_in_one_function():
    text = "x0 == 1"
    for level in range(24):
        text = f"xs.exists(x{level}, 1 / (x{level} - 1) > 5 || {text})"
    assert evaluate(text, {"xs": [1]}) is True
