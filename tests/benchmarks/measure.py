"""One cold run: `measure.py MODULE EXPRESSION` prints its seconds, peak megabytes and answer."""

import hashlib
import importlib
import json
import resource
import sys
import time
from fractions import Fraction
from pathlib import Path

CAP = 2 * 1024**3


def fingerprint(answer):
    """Text that is equal for equal answers, whatever kind of number a tool uses."""
    if isinstance(answer, str | float):
        return str(answer)
    pairs = answer.items() if isinstance(answer, dict) else [(1, answer)]
    exact = sorted((int(x), p) for x, y in pairs if (p := Fraction(str(y))))
    digest = hashlib.sha256(repr(exact).encode()).hexdigest()[:12]
    return f"{float(sum(x * p for x, p in exact)):.10f} #{digest}"


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))
    sys.path.append(str(Path(__file__).parent.parent))
    names = vars(importlib.import_module(sys.argv[1]))
    began = time.perf_counter()
    answer = eval(sys.argv[2], names)
    seconds = time.perf_counter() - began
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    sys.set_int_max_str_digits(0)
    print(json.dumps([seconds, megabytes, fingerprint(answer)]))
