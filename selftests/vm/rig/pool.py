# SPDX-License-Identifier: GPL-2.0-only
"""Do jobs side by side."""

import threading
from collections.abc import Callable, Iterable


def run_all(jobs: Iterable[Callable[[], object]], width: int) -> None:
    """Unlike a ThreadPoolExecutor, this does not wait for running jobs after an interrupt."""
    queue = iter(list(jobs))
    errors: list[BaseException] = []

    def work() -> None:
        try:
            for job in queue:
                job()
        except BaseException as error:
            errors.append(error)

    threads = [threading.Thread(target=work, daemon=True) for _ in range(width)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    if errors:
        raise errors[0]
