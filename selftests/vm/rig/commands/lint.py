# SPDX-License-Identifier: GPL-2.0-only
"""Run the linters on FILES, or on everything. The arguments are the preprocessor's flags.

With --format, let clang-format rewrite the files. With --module, run sparse and Kbuild's W=1.
"""

import functools
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from .. import assets, build, kernels, layers, pool
from ..arch import ARCHES
from ..base import BUILD, JOBS, ROOT, RigError, clean_env, install, run

# Advice that is right only inside the kernel.
USER_IGNORED = """PREFER_KERNEL_TYPES PREFER_DEFINED_ATTRIBUTE_MACRO PREFER_FALLTHROUGH VOLATILE
    STRCPY STRLCPY STRNCPY ARRAY_SIZE SSCANF_TO_KSTRTO NAKED_SSCANF CONSIDER_KSTRTO CAMELCASE
    USE_NEGATIVE_ERRNO ENOSYS NEW_TYPEDEFS CONST_STRUCT COMPLEX_MACRO
    MACRO_WITH_FLOW_CONTROL MULTISTATEMENT_MACRO_USE_DO_WHILE""".split()
KERNEL_CODE = ("kmod/", "selftests/sim/", "include/uapi/")
# Tests need no type annotations; the rig that runs them does.
UNTYPED = re.compile(r"selftests/(?!vm/)")
# Formats without comments, and files that are compared byte for byte.
UNTAGGED = re.compile(r"^(LICENSES|debian)/|^COPYING$|(^|/)\.git|/(corpus|data)/|/root/etc/"
                      r"|\.(md|json|csv|sym|png|svg|abi|expected|typed)$")
# The Python package and its tests.
RUFF_CHECKED = ("lib/python/", "selftests/python/", "selftests/host/python_test.py")


def sources() -> list[str]:
    names = os.environ.get("FILES", "").split()
    found = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *names,
                cwd=ROOT).split("\0")
    files = sorted({name for name in found if (ROOT / name).is_file()})
    if not files:
        raise RigError("no such files")
    return files


def head(name: str) -> str:
    with (ROOT / name).open(errors="replace") as file:
        return "".join(file.readline() for _ in range(4))


def commands(files: list[str], cppflags: list[str]) -> Iterator[list[object]]:
    tools = assets.kernel_tools() / "scripts"
    c_files = [name for name in files if name.endswith((".c", ".h"))]
    for name in c_files:
        kernel = name.startswith(KERNEL_CODE)
        yield ["perl", tools / "checkpatch.pl", "--no-tree", "--terse", "--show-types",
               "--no-summary", "--color=never", "--typedefsfile=scripts/typedefs.checkpatch",
               "--ignore",
               ",".join(["FILE_PATH_CHANGES", *([] if kernel else USER_IGNORED)]), "-f", name]
        if name.endswith(".c") and not kernel:
            # The analyzer takes minutes over the paths through the test harness's macros.
            quick = ["--checks=-clang-analyzer-*"] if name.endswith("_test.c") else []
            yield ["clang-tidy", "--quiet", *quick, name, "--", "-std=gnu11",
                   "-fno-caret-diagnostics", *cppflags]
    python = [name for name in files if name.endswith(".py") or re.match("#!.*python", head(name))]
    groups = {
        ("clang-format", "--dry-run", "--Werror", "--ferror-limit=3"): c_files,
        ("perl", tools / "kernel-doc", "-none", "-Werror"):
            [name for name in c_files if name.startswith(("include/", "kmod/"))],
        ("shellcheck", "-x", "-P", "SCRIPTDIR", "-P", "selftests/common", "-f", "gcc"):
            [name for name in files if name.endswith(".sh")
             or re.match(r"#!.*\b(ba)?sh\b", head(name))],
        ("/usr/bin/flake8", "--max-line-length=100"): python,
        ("/usr/bin/mypy", "--strict", "--scripts-are-modules", f"--cache-dir={BUILD}/mypy"):
            [name for name in python if not UNTYPED.match(name)],
    }
    if checked := [name for name in python if name.startswith(RUFF_CHECKED)]:
        ruff = run(ROOT / "scripts/conda-tool", "ruff", "ruff").strip()
        groups[ruff, "check", "--quiet", "--no-cache", "--config=scripts/ruff.toml"] = checked
    yield from ([*command, *names] for command, names in groups.items() if names)


def lint(files: list[str], cppflags: list[str]) -> int:
    failed = [name for name in files
              if not UNTAGGED.search(name) and "SPDX-License-Identifier" not in head(name)]
    for name in failed:
        print(f"{name}:1: no SPDX tag")
    for problem in layers.problems(ROOT, files):
        failed.append(problem)
        print(problem)

    def check(argv: list[object]) -> None:
        done = subprocess.run(list(map(str, argv)), cwd=ROOT, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, text=True, errors="replace")
        if done.returncode:
            failed.append(str(argv[0]))
            print(done.stdout or f"{argv[0]} failed\n", end="", flush=True)

    pool.run_all((functools.partial(check, argv) for argv in commands(files, cppflags)), JOBS)
    print(f"lint: {len(files)} files, {len(failed) or 'no'} checks failed")
    return bool(failed)


def check_module() -> int:
    """Fail on anything that sparse or the compiler says about our files, on any architecture."""
    found = []
    for arch in ARCHES.values():
        out: Path = BUILD / "sparse" / arch.name
        shutil.rmtree(out, ignore_errors=True)
        variables = build.kbuild_variables(arch, kernels.get(arch, kernels.DEFAULT), "W=1 C=1")
        said = run("sh", "-c", '"$@" 2>&1', "sh", "make", "-s", f"-j{JOBS}", f"O={out}", *variables,
                   "kmod", "test-modules", cwd=ROOT, env=clean_env())
        found += [f"{arch.name}: {line.removeprefix(f'{out}/')}" for line in said.splitlines()
                  if line.startswith(str(out)) and re.search("warning|error", line)]
    print(*found, f"sparse and W=1: {len(found) or 'no'} warnings", sep="\n")
    return bool(found)


def main(argv: list[str]) -> int:
    install("lint.host")
    if argv == ["--module"]:
        return check_module()
    if argv == ["--format"]:
        run("clang-format", "-i", *(name for name in sources() if name.endswith((".c", ".h"))),
            cwd=ROOT)
        return 0
    return lint(sources(), argv)
