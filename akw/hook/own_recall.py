"""Recall in the hook's own process, for when no `akw watch` answers."""

import time

from akw.hook.call import Call
from akw.search import warmup
from akw.vault.scan import Scan


class OwnRecall:
    """Making one loads recall's code, while the vault is scanned and DuckDB starts."""

    def __init__(self, call: Call) -> None:
        started = time.monotonic()
        call.close_journal()  # SQLite forbids carrying a connection across a fork.
        self._call = call
        self._scan = warmup.SharedScan(call.locations)
        self._source_scanner = warmup.scan_sources_ahead(call.locations)
        self._wait_for_engine = warmup.spare_ahead(call.locations)
        from akw.briefing.recall import recall

        self._recall = recall
        self.loading_time = time.monotonic() - started

    def scan(self) -> Scan | None:
        """The scan that recall will use, if it was made ahead."""
        return self._scan.take() if self._scan.is_ahead else None

    def pointers(self, prompt: str) -> str:
        self._wait_for_engine()
        # Recall waits for no draft, so what has been written since the scan calls for no second one.
        space = self._call.workspace(lambda: self._scan.latest or self._scan.take(), self._source_scanner)
        return self._recall(space, prompt, in_session=True).text
