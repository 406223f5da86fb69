"""What the panel shows but the file does not keep: the job under way, and the results of the last ones."""

from typing import Any, Optional

from .command import Run


class Session:
    def __init__(self) -> None:
        self.run: Optional[Run] = None
        self.progress = ""
        self.is_cancelled = False
        self.clear()

    def clear(self) -> None:
        self.error = ""
        self.notes: list[str] = []
        self.clear_findings()

    def clear_findings(self) -> None:
        # None until a check has run.
        self.findings: Optional[list[dict[str, Any]]] = None
        self.poses = 0
        # Whether the weights may have changed since that check.
        self.is_stale = False
        # The index of the finding that is open in the list.
        self.opened = -1


session = Session()
