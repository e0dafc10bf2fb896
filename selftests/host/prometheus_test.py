# SPDX-License-Identifier: GPL-2.0-only
"""The exporter and what ships with it, against Debian's Prometheus, promtool and systemd."""
# timeout: 600

import json
import re
import shutil
import subprocess
import tempfile
import unittest
import urllib.parse
from pathlib import Path

from unittest_ktap import ROOT, VM, main

DEPLOY = ROOT / "cli/exporter/deploy"
FIXTURES = Path(__file__).resolve().parent / "prometheus"

# From the simulated PMU's rates.
KNOWN = {
    "job:pmucnt_ipc:ratio_rate5m": 1.5,
    'cpu:pmucnt_ipc:ratio_rate5m{cpu="0"}': 0.5,
    'set:pmucnt_ipc:ratio_rate5m{set="größte"}': 2,
    'set:pmucnt_ipc:ratio_rate5m{set="low"}': 2.5 / 3,
    "instance:pmucnt_cycles:avg_rate5m": 2.5e9,
    "sum(rate(pmucnt_instructions_total[5m])) / sum(rate(pmucnt_cycles_total[5m]))": 1.5,
    'workload:pmucnt_ipc:ratio_rate5m{name="busy.service"}': 1,
    'sum(rate(pmucnt_workload_cycles_total{kind="service"}[5m]))'
    " / sum(rate(pmucnt_cycles_total[5m]))": 1,
    "sum(node_perf_instructions_total) / sum(pmucnt_instructions_total)": 1,
    "sum(node_perf_cpucycles_total) / sum(pmucnt_cycles_total)": 1,
}


def succeed(*command, **options):
    result = subprocess.run(command, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                            check=False, **options)
    if result.returncode:
        raise AssertionError(f"{command} exited with {result.returncode}:\n{result.stdout}")
    return result.stdout


def dashboard_queries():
    dashboard = json.loads((DEPLOY / "dashboard.json").read_text())
    queries = [target["expr"] for panel in dashboard["panels"] for target in panel["targets"]]
    for variable in dashboard["templating"]["list"]:
        if match := re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]):
            queries.append(f'count by ({match[2]}) ({match[1]})')
    return [re.sub(r"\$(job|instance|kind)\b", ".+", query) for query in queries]


class Files(unittest.TestCase):
    def test_rules_are_valid(self):
        succeed("promtool", "check", "rules", DEPLOY / "rules.yml", DEPLOY / "alerts.yml")

    def test_rules_and_alerts_give_the_known_answers(self):
        succeed("promtool", "test", "rules", FIXTURES / "rules_test.yml")

    @unittest.skipUnless(shutil.which("systemd-analyze"), "needs systemd-analyze")
    def test_systemd_rates_the_unit_as_hardened(self):
        succeed("systemd-analyze", "security", "--offline=true", "--threshold=16",
                DEPLOY / "pmucnt-exporter.service")

    def test_the_chart_has_the_version(self):
        version = succeed("pmucnt-exporter", "--version").split()[1]
        self.assertIn(f"appVersion: {version}\n", (DEPLOY / "Chart.yaml").read_text())


class Scraping(unittest.TestCase):
    """Prometheus runs in the guest too, so that both servers listen on loopback only."""

    @classmethod
    def setUpClass(cls):
        given = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.out = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.queries = [*KNOWN, *dashboard_queries()]
        for path in (shutil.which("prometheus"), FIXTURES / "prometheus.yml", FIXTURES / "guest.sh",
                     DEPLOY / "rules.yml", DEPLOY / "alerts.yml"):
            shutil.copy(path, given)
        (given / "queries").write_text("".join(
            f"{index} {urllib.parse.quote(query)}\n" for index, query in enumerate(cls.queries)))
        succeed(VM, "--guest", "x86_64", "--memory", "1024", "--copy", given, "--out", cls.out,
                "--", "sh", "/mnt/guest.sh")

    def values(self, query):
        answer = json.loads((self.out / str(self.queries.index(query))).read_text())
        return [float(series["value"][1]) for series in answer["data"]["result"]]

    def test_queries_return_the_known_rates(self):
        for query, known in KNOWN.items():
            with self.subTest(query):
                [value] = self.values(query)
                self.assertAlmostEqual(value / known, 1, delta=0.05)

    def test_every_dashboard_query_returns_data(self):
        for query in dashboard_queries():
            with self.subTest(query):
                self.assertGreaterEqual(min(self.values(query), default=-1), 0)

    def test_promtool_accepts_the_metrics(self):
        metrics = (self.out / "metrics").read_text()
        self.assertIn('pmucnt_events_total{cpu="3",event="branches"} ', metrics)
        self.assertEqual(succeed("promtool", "check", "metrics", input=metrics), "")

    def test_the_manual_lists_every_metric(self):
        manual = (ROOT / "Documentation/prometheus.md").read_text()
        names = re.findall(r"# TYPE (\S+)", (self.out / "metrics").read_text())
        self.assertIn("pmucnt_cycles_total", names)
        for name in names:
            self.assertIn(f"`{name}`", manual)


if __name__ == "__main__":
    main()
