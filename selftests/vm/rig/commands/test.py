# SPDX-License-Identifier: GPL-2.0-only
"""Run the tests. The variables are those of "make test"."""

import functools
import os

from .. import build, kernels, ktap, options, pool, runner, suite
from ..arch import ARCHES
from ..base import JOBS, ROOT, RigError, install

Plan = dict[str, list[suite.Test]]


def setting(name: str) -> list[str]:
    """Take a variable, so that a test which starts the rig again does not inherit it."""
    return os.environ.pop(name, "").replace(",", " ").split()


def make_plan() -> Plan:
    """The tests that TESTS and GUESTS choose, by place. ON overrides the tests' own places."""
    wanted, forced = setting("GUESTS"), [suite.place(name) for name in setting("ON")]
    for name in wanted:
        suite.place(name)
    plan: Plan = {}
    for test in suite.find(setting("TESTS")):
        for place in forced if forced and suite.HOST not in test.places else test.places:
            if not wanted or place in wanted or place.partition("@")[0] in wanted:
                plan.setdefault(place, []).append(test)
    return plan


def suite_of(place: str, test: suite.Test) -> str:
    return "debug" if place.endswith("@debug") else test.suite


def in_suite(plan: Plan, name: str) -> Plan:
    """The tests of one of suite.SUITES, or with "" those of none."""
    part = {place: [test for test in tests if suite_of(place, test) == name]
            for place, tests in plan.items()}
    return {place: tests for place, tests in part.items() if tests}


def on_kernels(plan: Plan, versions: list[str]) -> Plan:
    """The tests of the guests x86_64 and arm64-icount, on each of these kernels."""
    moved: Plan = {}
    for place, tests in plan.items():
        guest = place.partition("@")[0]
        for version in versions if guest in ("x86_64", "arm64-icount") else []:
            there = moved.setdefault(suite.place(f"{guest}@{version}"), [])
            there += [test for test in tests if test not in there]
    return moved


def compile_for(arch: str, version: str, report: ktap.Report) -> None:
    try:
        guest = options.parse(["--arch", arch, "--kernel", version])
        build.modules(guest, kernels.get(ARCHES[arch], version))
        result = ktap.Result("", passed=1)
    except RigError as error:
        result = ktap.broken("", str(error))
    report.add(f"{arch}@{version}", "compile", result)


def execute(plan: Plan, report: ktap.Report, guest_options: list[str]) -> None:
    if not plan:
        raise RigError("none of these tests runs in these guests")
    if any("@" not in place for place in plan):
        own = {"lint.host", "fuzz.host", "qemu.host"}
        install(*({path.name for path in ROOT.glob("scripts/packages/*.host")} - own))
    # The slowest first, so that the last to finish is short.
    order = sorted(plan, key=lambda place: ("@debug" not in place, -len(plan[place])))
    pool.run_all((functools.partial(runner.run, place, plan[place], report, guest_options)
                  for place in order), int((setting("JOBS") or [str(max(2, JOBS // 4))])[0]))


def compile_all(versions: list[str], report: ktap.Report) -> None:
    names = setting("ARCHES") or list(ARCHES)
    if unknown := set(names) - set(ARCHES):
        raise RigError(f"no architecture '{min(unknown)}'; there are {', '.join(ARCHES)}")
    for version in versions:
        for arch in names:
            if kernels.exists(ARCHES[arch], version):
                compile_for(arch, version, report)


def main(argv: list[str]) -> int:
    """With --compile, only compile the module. With --kernels, also run on each kernel.

    With --suite NAME, run that suite, whose tests are otherwise left out unless they are named.
    """
    named = any(os.environ.get(name) for name in ("TESTS", "GUESTS", "ON"))
    plan, report = make_plan(), ktap.Report()
    versions, strict = setting("KERNELS") or list(kernels.STOCK), setting("STRICT") == ["1"]
    if argv in (["--compile"], ["--kernels"]):
        compile_all(versions, report)
    if argv == ["--kernels"]:
        plan = on_kernels(plan, versions)
    elif argv[:1] == ["--suite"]:
        plan = in_suite(plan, argv[-1])
    elif not named:
        plan = in_suite(plan, "")
    if argv != ["--compile"]:
        execute(plan, report, [])
    return report.finish(skips_fail=strict)
