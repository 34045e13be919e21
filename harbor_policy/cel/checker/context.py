"""What the parts of the checker share while one expression is checked."""

from collections.abc import Callable, Mapping
from itertools import count
from typing import NamedTuple

from attrs import Factory, define, evolve

from harbor_policy.cel import syntax, terms
from harbor_policy.cel.errors import Diagnostic, EvaluationError
from harbor_policy.cel.program import Use
from harbor_policy.cel.runtime.budget import weigh
from harbor_policy.cel.runtime.sieves import Sieve
from harbor_policy.cel.templates import as_function
from harbor_policy.cel.terms import Facts, Operation, Term
from harbor_policy.cel.types import BOOL, UNKNOWN, Type, fits

# The steps that computing constants may take. Past them, the work is left to run time and its budget.
_FOLDING_STEPS = 1_000_000
_KINDS_THAT_FIT = {"double": ("double", "int"), "set": ("list",)}


@define
class Compilation:
    """The names that an expression can use, and what has been learnt about it so far."""

    variables: Mapping[str, Term]
    constants: Mapping[str, Term]
    definitions: Mapping[str, str]
    ancestors: Mapping[str, int]
    """The slots of the variables that stay the same from one subject to the next."""
    check: Callable[[syntax.Node, "Context"], Term]
    slots: "count[int]"
    sieves: dict[str, Sieve]
    """By the field that they search. All of an environment's expressions share them."""
    keys: dict[str, object]
    """What each definition's value is kept under. They share these too."""
    diagnostics: list[Diagnostic] = Factory(list)
    uses: list[Use] = Factory(list)
    variables_used: set[str] = Factory(set)
    nodes: int = 0
    depth: int = 0
    folding_steps: int = 0


class Context(NamedTuple):
    """A place in the expression: the local variables there, and what the guards around it have proved."""

    compilation: Compilation
    locals: Mapping[str, Term]
    known: Facts
    inlining: tuple[str, ...]
    """The definitions that lead here, outermost first."""

    @property
    def definition(self) -> str | None:
        return self.inlining[-1] if self.inlining else None

    def assuming(self, facts: Facts) -> "Context":
        return self._replace(known={**self.known, **facts}) if facts else self

    def with_local(self, name: str, term: Term) -> "Context":
        return self._replace(locals={**self.locals, name: term})

    def check(self, node: syntax.Node) -> Term:
        return self.compilation.check(node, self)

    def fault(self, span: syntax.Span, message: str) -> Term:
        """Record a fault, and return a term that causes no further ones."""
        diagnostic = Diagnostic(message, span.start, span.end - span.start, self.definition)
        self.compilation.diagnostics.append(diagnostic)
        return terms.Variable(0, type=UNKNOWN)

    def present(self, node: syntax.Node, term: Term) -> Term:
        """Refuse a term that may be null."""
        if not term.type.nullable:
            return term
        if name := syntax.dotted_name(node):
            self.fault(node, f"'{name}' may be null; guard it, as in '{name} != null && ...'")
        else:
            self.fault(node, "this may be null; guard it, as in 'cel.bind(x, ..., x != null && ...)'")
        return evolve(term, type=term.type.not_null())

    def require(self, node: syntax.Node, term: Term, wanted: Type) -> Term:
        """Refuse a term of another type. A dyn term is checked when it runs; an int can be a double."""
        if wanted.is_dynamic:
            return term
        if not wanted.nullable:
            term = self.present(node, term)
        if term.type.is_dynamic:
            kinds = _KINDS_THAT_FIT.get(wanted.kind, (wanted.kind,)) + ("null",) * wanted.nullable
            if wanted.cls and term.type != UNKNOWN:
                return self.fault(node, f"expected {wanted}, found dyn")
            return self.expect_kinds(term, kinds, wanted)
        if fits(term.type, wanted) or (
            wanted.kind == "double" and fits(term.type, wanted._replace(kind="int"))
        ):
            return term
        return self.fault(node, f"expected {wanted}, found {term.type}")

    def condition(self, node: syntax.Node) -> Term:
        return self.require(node, self.check(node), BOOL)

    def expect_kinds(self, term: Term, kinds: tuple[str, ...], type: Type) -> Term:
        checked = self.apply(Operation("values.expect(a, b)"), type, term, constant(kinds))
        return evolve(checked, if_true=term.if_true, if_false=term.if_false)

    def apply(self, operation: Operation, type: Type, *arguments: Term) -> Term:
        """Return the term for an operation, which is its value if the arguments are constant."""
        try:
            if folded := self.fold(operation, type, arguments):
                return folded
        except (EvaluationError, ArithmeticError, TypeError, AttributeError):
            pass  # It fails again when it runs, where `||` may absorb the error.
        can_fail = operation.can_fail or any(argument.can_fail for argument in arguments)
        return terms.Apply(operation, arguments, type=type, can_fail=can_fail)

    def fold(self, operation: Operation, type: Type, arguments: tuple[Term, ...]) -> Term | None:
        values = [argument.value for argument in arguments if isinstance(argument, terms.Value)]
        if len(values) < len(arguments) or not self.can_afford(values):
            return None
        value = as_function(operation.template, len(values))(*values)
        return (
            terms.Value(tuple(value) if isinstance(value, list) else value, type=type)
            if self.can_afford(value)
            else None
        )

    def can_afford(self, value: object) -> bool:
        if self.compilation.folding_steps <= _FOLDING_STEPS:
            self.compilation.folding_steps += weigh(value)
        return self.compilation.folding_steps <= _FOLDING_STEPS


def constant(value: object) -> Term:
    """Return a value that an operation needs but the expression never sees."""
    return terms.Value(value, type=UNKNOWN)
