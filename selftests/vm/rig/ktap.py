# SPDX-License-Identifier: GPL-2.0-only
"""Judge a test by its KTAP output and exit status, and add up the results."""

import re
import threading
from dataclasses import dataclass, field

from .base import BUILD

KSFT_SKIP = 4
SHOWN_LINES = 200


@dataclass
class Result:
    output: str
    seconds: float = 0
    passed: int = 0
    failures: list[str] = field(default_factory=list)
    skips: list[str] = field(default_factory=list)
    remark: str = ""


def judge(output: str, status: int, seconds: float = 0) -> Result:
    result = Result(output, seconds)
    cases = re.findall(r"^(ok|not ok) \d+ ?(.*)", output, re.M)
    for verdict, text in cases:
        if verdict != "ok":
            result.failures.append(text)
        elif re.search(r"# *SKIP\b", text, re.I):
            result.skips.append(text)
        else:
            result.passed += 1
    plan = re.search(r"^1\.\.(\d+)(.*)", output, re.M)
    if plan and not cases and status == KSFT_SKIP and "SKIP" in plan[2]:
        result.skips.append(plan[2].strip())
    elif result.failures:
        pass
    elif status and not (status == KSFT_SKIP and result.skips):
        result.failures.append(f"exit status {status}")
    elif not cases:
        result.failures.append("ran no test")
    elif not plan or int(plan[1]) != len(cases):
        result.failures.append(f"planned {plan[1] if plan else 'no'} tests and ran {len(cases)}")
    return result


def broken(output: str, why: str, seconds: float = 0) -> Result:
    """The result of a test that did not end, or that harmed the kernel: nothing in it passed."""
    return Result(f"{output}\n{why}", seconds, failures=[why.splitlines()[0].rstrip(":")])


class Report:
    """Prints results as they come, from any thread."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.passed = self.skipped = 0
        self.failures: list[str] = []

    def add(self, place: str, name: str, result: Result) -> None:
        log = BUILD / "logs" / place / f"{name}.log"
        log.parent.mkdir(parents=True, exist_ok=True)
        log.write_text(result.output)
        verdict = "FAIL" if result.failures else "ok" if result.passed else "skip"
        lines = [f"{verdict:4} {place:22} {name:36} {result.passed:4} ok {result.seconds:6.1f} s"
                 f"  {result.remark}".rstrip()]
        lines += [f"     skipped: {text}" for text in result.skips]
        if result.failures:
            telling = [line for line in result.output.splitlines()
                       if line and not re.match(r"ok \d|# +(RUN|OK) ", line)]
            lines += [f"     | {line}" for line in telling[-SHOWN_LINES:]]
        with self.lock:
            self.passed += result.passed
            self.skipped += len(result.skips)
            self.failures += [f"{place} {name}: {text}" for text in result.failures]
            print("\n".join(lines), flush=True)

    def finish(self, skips_fail: bool = False) -> int:
        for text in self.failures:
            print(f"failed: {text}")
        print(f"{self.passed} passed, {len(self.failures)} failed, {self.skipped} skipped")
        return 1 if self.failures or not self.passed or (skips_fail and self.skipped) else 0
