# SPDX-License-Identifier: GPL-2.0-only
"""The recipes of Documentation/comparing.md, as written, on an emulated Intel PMU."""

import re
import xml.etree.ElementTree as ET

from profiles import Case
from unittest_ktap import ROOT, VM, main

SCRIPT = r"""
cd /out
mkdir -p /sys/fs/cgroup/system.slice/web.service /sys/fs/cgroup/system.slice/cron.service
modprobe pmucnt
program() { printf '#!/bin/sh\n%s\n' "$2" >"$1"; chmod +x "$1"; }
enter='echo $$ >/sys/fs/cgroup/system.slice'

program bench-main 'exec spin 100000000'
program bench-branch 'exec spin 103000000'
sh -ec "$1" 2>gate.err
echo $? >gate.status

program upgrade "$enter/web.service/cgroup.procs; spin busy 3 &"
sh -ec "$2" >upgrade.out
killall spin

date -s '2026-01-31 03:12:00' >/dev/null
program /usr/bin/sudo 'exec "$@"'
mkdir -p /var/log/pmucnt
pmucnt record -o /var/log/pmucnt/flight.rec --per process -- sh -c \
    "sleep 1; sh -c '$enter/cron.service/cgroup.procs; exec spin busy 1'; sleep 1"
sh -ec "$3" >spike.out
"""


class Recipes(Case):
    def test_all(self):
        page = (ROOT / "Documentation/comparing.md").read_text()
        recipes = re.findall(r"^```sh\n(.*?)^```", page, re.M | re.S)
        self.assertEqual(len(recipes), 3)
        self.call(VM, "--guest", "intel", "--cpus", "2", "--out", self.dir, "--", "sh", "-c",
                  SCRIPT, "sh", *(text.replace("sleep 300", "sleep 2") for text in recipes))

        for name, pattern in (("gate.status", "^3$"),
                              ("gate.err", r"instructions:u rose by [23]\.\d+%"),
                              ("comment.md", r"\| \*\*higher, FAILS\*\* \|"),
                              ("upgrade.out", "web.service +instructions .* only after"),
                              ("spike.out", r"\n2026-01-31T03:12:0.*/cron.service +\d+ +spin")):
            self.assertRegex((self.dir / name).read_text(), pattern)
        self.assertIn("cron.service",
                      "".join(ET.parse(self.dir / "spike.svg").getroot().itertext()))


if __name__ == "__main__":
    main()
