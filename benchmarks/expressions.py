"""CPU time to compile expressions, and to call compiled ones. Run: python benchmarks/expressions.py"""

import pickle
import timeit
from time import process_time

from attrs import define

from harbor_policy.cel.compiler import Environment

CONDITIONS = [
    "a.kind == 'write' && a.path != ''",
    "a.path.glob(['/tests/**', '/solution/**'])",
    "a.args.exists(arg, arg == '--force')",
]


@define
class Action:
    kind: str = "read"
    path: str = "/app/src/main.c"
    args: tuple[str, ...] = ("-n", "1,20p", "src/main.c")


def main() -> None:
    environment = Environment({"a": Action})
    for condition in CONDITIONS:
        names = {"function": environment.compile(condition).function, "action": Action()}
        seconds = min(timeit.repeat("function(action)", timer=process_time, number=10_000, globals=names))
        print(f"{seconds * 100:8.2f} µs  {condition}")

    # Three clauses each, in every order.
    texts = [f"{a} && ({b} || {c})" for a in CONDITIONS for b in CONDITIONS for c in CONDITIONS]
    start = process_time()
    programs = [environment.compile(text) for text in texts]
    print(f"{(process_time() - start) / len(texts) * 1e6:8.0f} µs  compiling a rule of three such clauses")
    pickled = pickle.dumps(programs)
    start = process_time()
    pickle.loads(pickled)
    print(f"{(process_time() - start) / len(texts) * 1e6:8.0f} µs  loading it from a pickle")


if __name__ == "__main__":
    main()
