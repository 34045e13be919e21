"""What the checker accepts never trips over a null, and naming a part of it changes nothing."""

import pickle
import random
import re

import pytest

from harbor_policy.cel.errors import CompileError, EvaluationError, Unavailable
from tests.cel.model import Failure, Step, environment, exactly

# A capital letter on its own is a hole: a bool, a double, a string, an object or a list of objects.
LEAVES = {
    "B": ["true", "step.cost != null", "step.failure == null", "has(step.failure)", "step.kind == 'read'"],
    "D": ["1.5", "step.cost", "params.limit"],
    "S": ["'a'", "step.kind", "step.log", "step.failure.message", "params.pattern"],
    "O": ["step", "step.child('a')"],
    "C": ["step.children", "[]"],
}
FORMS = {
    "B": "B && B; B || B; !B; B ? B : B; D > D; S == S; O != null; S.glob('**/a'); S in step.tags;"
    "C.exists(step, B); cel.bind(step, O, B); cel.bind(x, D, x != null && x > D); O.kind in ['write']",
    "D": "D + D; O.cost; B ? D : null; C.map(step, D).sum(); C.filter(step, B).map(x, x.cost).sum()",
    "S": "S + S; O.name; B ? S : S; C.groupBy(step, S).map(x, x).join()",
    "O": "C[0]; C.first(step, B); B ? O : O; O.child(S)",
    "C": "O.children; C.filter(step, B); C + C; [O, O]",
}
LEAF = Step("a", "write", cost=2.0, failure=Failure("a"), tags=frozenset("a"))
STEPS = [Step(), LEAF, Step(children=[Step("a"), LEAF])]


def generate(kind, depth, rng, definitions):
    """An expression, and the same with some parts moved to `definitions`, which see no local variable."""
    if depth == 0 or rng.random() < 0.2:
        return [f"({rng.choice(LEAVES[kind])})"] * 2
    form = rng.choice(FORMS[kind].split(";"))
    inner = None if "(step," in form else definitions
    pieces = [
        generate(piece, depth - 1, rng, inner) if piece in FORMS else [piece] * 2
        for piece in re.split(r"\b([A-Z])\b", f"({form})")
    ]
    whole, named = map("".join, zip(*pieces, strict=True))
    if definitions is None or rng.random() < 0.7:
        return whole, named
    definitions[name := f"part{len(definitions)}"] = named
    return whole, name


def outcome(program, step):
    try:
        return exactly(program.function(step))
    except (EvaluationError, Unavailable):
        return "error"


@pytest.mark.parametrize("seed", range(3))
def test_generated_expressions(seed):
    rng, accepted = random.Random(seed), 0
    for _ in range(200):
        whole, named = generate(rng.choice("BBDS"), 3, rng, definitions := {})
        try:
            program = environment().compile(whole)
        except CompileError:
            continue
        accepted += 1
        cached = pickle.loads(pickle.dumps(environment(**definitions).compile(named)))
        for step in STEPS:
            result = outcome(program, step)
            assert outcome(cached, step) == result, whole
            assert result != "None" or program.type.nullable or program.type.kind in ("null", "dyn"), whole
            assert result != "True" or step.kind in program.only_if.get("step.kind", [step.kind]), whole
    assert accepted > 30
