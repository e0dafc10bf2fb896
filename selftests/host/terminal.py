# SPDX-License-Identifier: GPL-2.0-only
"""A real terminal for tests: one pane of a private tmux server."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from unittest_ktap import wait_for


class Terminal:
    def __init__(self, test, *command, columns=80, lines=24):
        """Run command, in a directory of its own, until the test ends."""
        self.directory = Path(tempfile.mkdtemp())
        test.addCleanup(wait_for, self.remove, lambda: f"cannot remove {self.directory}", 20)
        self.env = {name: value for name, value in os.environ.items()
                    if not re.match("LC_|LANG|NO_COLOR|TMUX|LINES|COLUMNS", name)}
        self.env |= {"LANG": "C.UTF-8", "TZ": "UTC"}
        self.tmux("new-session", "-d", "-x", columns, "-y", lines, "-c", self.directory, *command)
        test.addCleanup(self.tmux, "kill-server", check=False)

    def remove(self):
        """The pane's programs outlive the server a little, and may write a last file meanwhile."""
        shutil.rmtree(self.directory, ignore_errors=True)
        return not self.directory.exists()

    def tmux(self, *arguments, check=True):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self.directory / ".tmux", *arguments]
        return subprocess.run(list(map(str, command)), env=self.env, check=check, encoding="utf-8",
                              capture_output=True).stdout

    def press(self, *keys):
        self.tmux("send-keys", "--", *keys)

    def type(self, line):
        self.tmux("send-keys", "-l", "--", line + "\n")

    def resize(self, columns, lines):
        self.tmux("resize-window", "-x", columns, "-y", lines)

    def query(self, variables):
        return self.tmux("display-message", "-p", variables).strip()

    def screen(self, *options):
        return self.tmux("capture-pane", "-p", *options)

    def expect(self, *patterns, seconds=60):
        """Wait until the screen matches every pattern at once, and return it."""
        def matching():
            screen = self.screen()
            return all(re.search(pattern, screen, re.M) for pattern in patterns) and screen

        return wait_for(matching, lambda: f"expected {patterns} on:\n{self.screen()}", seconds)
