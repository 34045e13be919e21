"""The typed tree that the checker hands to the back end. Names are resolved and overloads chosen."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, TypeAlias

from attrs import field, fields, frozen

from harbor_policy.cel.types import Type

# Paths that are not null, each with the strings that it can be, where those are known.
Facts: TypeAlias = Mapping[str, frozenset[str] | None]
# A path starts with a variable's name, with LOCAL and a slot, or with NAMED and a definition or constant.
LOCAL, NAMED = "#", "@"


class Operation(NamedTuple):
    """How to compute a value, and what that costs."""

    template: str
    """Python over the arguments `a`, `b`, `c` and `d`, and the modules of `runtime`. Never policy text."""
    can_fail: bool = True
    scans: tuple[int, ...] = ()
    """The arguments that it goes through, which inside a loop counts against the budget."""
    builds: int = 0
    """If it builds a string, list or map: the steps for each character, or a factor for each item."""


@frozen(kw_only=True, eq=False)
class Term:
    type: Type
    can_fail: bool = False
    path: str | None = None
    """The same for terms that always have the same value, so that a guard on one covers the other."""
    if_true: Facts = field(factory=dict)
    if_false: Facts = field(factory=dict)

    @property
    def traits(self) -> dict[str, Any]:
        """The fields above, for another term that has the same value."""
        return {trait.name: getattr(self, trait.name) for trait in fields(Term)}


@frozen(eq=False)
class Value(Term):
    value: object


@frozen(eq=False)
class Variable(Term):
    slot: int


@frozen(eq=False)
class Access(Term):
    """Reads a declared member of an object or, given arguments, calls it."""

    target: Term
    member: str
    arguments: tuple[Term, ...] | None


@frozen(eq=False)
class Apply(Term):
    operation: Operation
    arguments: tuple[Term, ...]


@frozen(eq=False)
class Dispatch(Term):
    """Chooses an operation by the kinds that dyn arguments turn out to have (None: any kind)."""

    function: str
    cases: Mapping[tuple[str | None, ...], Apply]
    """Each applies to `arguments`, with the types that they have in that case."""
    arguments: tuple[Term, ...]


@frozen(eq=False)
class Items(Term):
    """A list of values that are not all constant."""

    items: tuple[Term, ...]


@frozen(eq=False)
class Logic(Term):
    is_and: bool
    operands: tuple[Term, ...]


@frozen(eq=False)
class Choice(Term):
    condition: Term
    then: Term
    otherwise: Term


@frozen(eq=False)
class Bind(Term):
    slot: int
    value: Term
    body: Term
    lazy: bool = True
    """Whether a value that fails does so only where it is used, as if it were computed there."""


@frozen(eq=False)
class Once(Term):
    """A value that is the same for many subjects, since it depends only on the variables in `slots`."""

    value: Term
    slots: tuple[int, ...]
    key: object
    """The same wherever one definition is used."""


LoopKind: TypeAlias = Literal["all", "exists", "exists_one", "first", "list", "map", "groups"]


@frozen(eq=False)
class Loop(Term):
    """A comprehension. It tests each item with `condition`, and collects `transform` or else the item."""

    kind: LoopKind
    source: Term
    slots: tuple[int, ...]
    condition: Term | None
    transform: Term | None
    size: int
    """How many syntax nodes each round evaluates at most."""
