# SPDX-License-Identifier: GPL-2.0-only
"""The netlink spec fits the kernel's schema, and gives the same numbers as our headers."""

import os
import pathlib
import re
import subprocess
import sys
import traceback

import jsonschema
import yaml

ROOT = pathlib.Path(__file__).resolve().parents[2]
SPEC = ROOT / "Documentation/netlink/pmucnt.yaml"
TOOLS = pathlib.Path(os.environ["KERNEL_TOOLS"])
sys.path.insert(0, str(TOOLS / "tools/net/ynl"))

from lib import SpecFamily  # noqa: E402


def c_name(*words):
    return "_".join(("pmucnt", *words)).upper().replace("-", "_")


def constants():
    """Each name that the spec implies, with the value that the kernel's own parser gives it."""
    family = SpecFamily(str(SPEC), schema_path="")
    values = {c_name("cmd", name): message.value for name, message in family.msgs.items()}
    for set_name, attributes in family.attr_sets.items():
        values |= {c_name("a", set_name, name): a.value for name, a in attributes.items()}
    for name, definition in family.consts.items():
        if definition["type"] == "const":
            values[c_name(name)] = definition["value"]
        else:
            values |= {c_name(name, entry.name): entry.user_value()
                       for entry in definition.entries.values()}
    return values


def test_spec_fits_the_schema():
    schema = yaml.safe_load((TOOLS / "Documentation/netlink/genetlink.yaml").read_text())
    jsonschema.validate(yaml.safe_load(SPEC.read_text()), schema)


def test_headers_have_the_values_of_the_spec():
    source = "#include <linux/pmucnt.h>\n#include <linux/pmucnt_netlink.h>\n" + "".join(
        f'_Static_assert({name} == {value}, "{name}");\n' for name, value in constants().items())
    subprocess.run(["cc", "-fsyntax-only", "-xc", "-I", ROOT / "include/uapi", "-"],
                   input=source.encode(), check=True)


def test_spec_has_every_name_of_the_headers():
    known = constants()
    prefixes = tuple({name.rsplit("_", 1)[0] + "_" for name in known})
    text = "".join(path.read_text() for path in (ROOT / "include/uapi/linux").glob("pmucnt*.h"))
    names = {name for name in re.findall(r"^\t(PMUCNT_\w+)(?: =.*)?,$", text, re.MULTILINE)
             if name.startswith(prefixes)}
    assert names == set(known) - {"PMUCNT_MAX_MESSAGE_SIZE"}, names ^ set(known)


def test_operations_name_attributes_of_their_set():
    for name, message in SpecFamily(str(SPEC), schema_path="").msgs.items():
        lists = [message.yaml.get("event", {})]
        lists += [part for mode in ("do", "dump") for part in message.yaml.get(mode, {}).values()]
        used = {attribute for part in lists for attribute in part.get("attributes", ())}
        assert used and used <= set(message.attr_set.attrs), name


def main():
    tests = [value for name, value in globals().items() if name.startswith("test_")]
    failed = False
    print(f"KTAP version 1\n1..{len(tests)}", flush=True)
    for number, test in enumerate(tests, 1):
        try:
            test()
            print(f"ok {number} {test.__name__}", flush=True)
        except Exception:
            failed = True
            print(re.sub("(?m)^", "# ", traceback.format_exc().rstrip()))
            print(f"not ok {number} {test.__name__}", flush=True)
    return failed


sys.exit(main())
