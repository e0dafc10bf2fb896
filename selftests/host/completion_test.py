# SPDX-License-Identifier: GPL-2.0-only
"""Completion in real bash and zsh offers what each command's --help has."""

import re
import subprocess
import unittest

from terminal import Terminal
from unittest_ktap import ROOT, main

SCRIPTS = ROOT / "cli/completion"


def help_of(command, option="--help"):
    return subprocess.run([*command.split(), option], capture_output=True, text=True,
                          check=True).stdout


def commands():
    """From the source tree, so that one missing from pmucnt --help is noticed."""
    names = {path.relative_to(ROOT).parts[1] for path in ROOT.glob("cli/*/**/*.c")}
    return sorted(names - {"common", "exporter"} | {"show"})


def long_options(text):
    listed = " ".join(re.findall(r"^ {1,7}(-[^ ,]+(?:, -[^ ,]+)*)", text, re.M))
    return set(re.findall(r"--[a-z][\w-]*", listed))


class Cases:
    def setUp(self):
        self.terminal = Terminal(self, *self.SHELL, columns=250, lines=100)
        (self.terminal.directory / "night.rec").touch()
        (self.terminal.directory / ".setup").write_text(self.SETUP + "\nPS1='ready> '\n")
        self.terminal.type(". ./.setup; clear")
        self.terminal.expect(r"\Aready>")
        self.presses = 0

    def tab(self, line):
        """The screen after the line and Tab. Typing a mark shows when the shell has finished."""
        self.presses += 1
        self.terminal.press("C-u", "C-l")
        self.terminal.tmux("send-keys", "-l", f"{line}\t@{self.presses}@")
        return self.terminal.expect(f"@{self.presses}@").replace(f"@{self.presses}@", "")

    def offered(self, line):
        """The words listed, without descriptions."""
        lines = [text for text in self.tab(line).splitlines() if not text.startswith("ready>")]
        return {word for text in lines for word in text.split(" -- ")[0].split()}

    def assert_completes(self, line, rest):
        self.assertRegex(self.tab(line), rf"(?m)^ready> {re.escape(line + rest)}[ ,]?$")

    def test_every_command(self):
        self.assertEqual(self.offered("pmucnt ") - {"help"}, set(commands()))

    def test_every_option(self):
        for command in *(f"pmucnt {name}" for name in commands()), "pmucnt-exporter":
            text = help_of(command)
            if "--help-profile" in text:
                text += help_of(command, "--help-profile")
            with self.subTest(command):
                self.assertIn("--help", long_options(text))
                self.assertEqual(set(re.findall(r"(?<!\S)--[a-z][\w-]*", " ".join(
                    line.split(" -- ")[0] for line in self.tab(f"{command} --").splitlines()))),
                    long_options(text))

    def test_choices(self):
        self.assertEqual(self.offered("pmucnt show --per "),
                         set("cpu core llc die socket node type set machine".split())
                         | set("cgroup service container pod process".split()))
        self.assertEqual(self.offered("pmucnt top --source "),
                         {"auto", "device", "netlink", "perf"})
        self.assertEqual(self.offered("pmucnt report --format "),
                         {"table", "csv", "json", "svg", "folded", "gmon", "pprof"})
        self.assert_completes("pmucnt --format=j", "son")

    def test_events(self):
        self.assert_completes("pmucnt show -e cycles,context-s", "witches")

    def test_files(self):
        self.assert_completes("pmucnt top -i ni", "ght.rec")
        self.assert_completes("pmucnt report ni", "ght.rec")

    def test_the_command_that_is_run(self):
        self.assert_completes("pmucnt stat -e cycles:u pmucnt-exp", "orter")
        self.assert_completes("pmucnt profile --output=x -- pmucnt-exporter --node", "-names")


class Bash(Cases, unittest.TestCase):
    SHELL = "bash", "--norc", "-i"
    SETUP = f"""
        unset HISTFILE
        bind 'set show-all-if-ambiguous on'
        . /usr/share/bash-completion/bash_completion
        . '{SCRIPTS}/pmucnt.bash'
        """


class Zsh(Cases, unittest.TestCase):
    SHELL = "zsh", "-f", "-i"
    SETUP = f"""
        bindkey -e
        unsetopt list_ambiguous
        LISTMAX=1000
        fpath=('{SCRIPTS}' $fpath)
        autoload -U compinit
        compinit -u -D
        """


if __name__ == "__main__":
    main()
