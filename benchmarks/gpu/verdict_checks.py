"""Checks the verdicts on identical kernels, and on kernels that differ by 2% in their work."""

import math
import time
from collections import Counter
from functools import partial
from statistics import median

import models
from session import Checks, Result, Session

MAX_COMMAND_SECONDS = 2.0
MIN_DETECTION_RATE = 0.95


def check_verdicts(session: Session, slowdown_percent: int) -> Result:
    """Runs `trial_count` comparisons. The time limit applies to each whole command."""
    # The kernel takes about 100 us, so its launch changes the true ratio by under 0.1%.
    step_count = 100 if session.use_small_shapes else 50_000
    slower_step_count = step_count * (100 + slowdown_percent) // 100
    baseline = session.write_model("baseline", models.create_dependency_chain(step_count))
    candidate = session.write_model("candidate", models.create_dependency_chain(slower_step_count))
    comparisons, durations = [], []
    for _ in range(session.trial_count):
        start = time.monotonic()
        options = [f"--baseline={baseline}", "--scope=compute", "--measure-identical"]
        report = session.read_report(candidate, *options)
        durations.append(time.monotonic() - start)
        comparisons += report["comparisons"]
    verdicts = Counter(comparison["verdict"] for comparison in comparisons)
    if slowdown_percent == 0:
        is_accurate = verdicts["slower"] + verdicts["faster"] == 0
    else:
        is_accurate = verdicts["slower"] >= math.ceil(MIN_DETECTION_RATE * session.trial_count)
    values = {
        "verdicts": dict(verdicts),
        "accurate": is_accurate,
        "median_ratio": median(comparison["ratio"] for comparison in comparisons),
        "max_measuring_s": max(comparison["measuring_time"] for comparison in comparisons),
        "median_command_s": median(durations),
        "max_command_s": max(durations),
    }
    return Result.from_condition(is_accurate and max(durations) <= MAX_COMMAND_SECONDS, values)


def list_verdict_checks(session: Session) -> Checks:
    return {
        "identical": partial(check_verdicts, session, 0),
        "2-percent": partial(check_verdicts, session, 2),
    }
