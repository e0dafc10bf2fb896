# SPDX-License-Identifier: GPL-2.0-only
# suite: debug
# timeout: 2400
"""The rig fails on what the debug kernel reports."""

import unittest

from planted import planted
from unittest_ktap import main


class DebugKernel(unittest.TestCase):
    def test_use_after_free_and_leak_fail(self):
        use, leak, final = planted("debug", "use-after-free", "leak")
        self.assertTrue(use.failures and not use.passed, use)
        self.assertIn("KASAN: slab-use-after-free", use.output)
        self.assertEqual(leak.failures, [])
        self.assertTrue(final.failures, final)
        self.assertIn("unreferenced object", final.output)


if __name__ == "__main__":
    main()
