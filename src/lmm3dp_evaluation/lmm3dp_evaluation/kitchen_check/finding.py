"""One line of a kitchen's check."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "note", "FAIL"]
    subject: str
    text: str

    @property
    def is_fault(self) -> bool:
        return self.level == "FAIL"

    def __str__(self) -> str:
        return f"{self.level:<5} {self.subject}: {self.text}"
