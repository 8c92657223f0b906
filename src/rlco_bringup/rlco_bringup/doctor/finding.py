"""The outcome of one check."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    check: str
    verdict: Literal["ok", "warn", "fail", "skip"]
    found: str
    cure: str = ""

    def __str__(self) -> str:
        return f"{self.verdict:<6}{self.check:<14}{self.found}" + (f"\n{'':<20}cure: {self.cure}" if self.cure else "")
