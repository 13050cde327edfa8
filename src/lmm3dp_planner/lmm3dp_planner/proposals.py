"""Skills that a planner has asked for and nobody has taught yet."""

from pathlib import Path

import yaml

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.files import StrictModel, load_yaml, user_home, write_atomically
from lmm3dp_planner.forms import Line, Name, Version

HOW_TO_TEACH = "To teach it, add demonstrations and a skill file: see docs/training.md."


class Proposal(StrictModel):
    version: Version = 1
    name: Name
    purpose: Line
    instruction: str  # the latest that needed it


class SkillMissing(Lmm3dpError):
    """No skill fits, so the planner names the one it needs."""

    def __init__(self, proposal: Proposal) -> None:
        super().__init__(
            ErrorCode.SKILL_MISSING,
            f"No skill fits, so the planner proposes '{proposal.name}'. {proposal.purpose} "
            + HOW_TO_TEACH,
        )
        self.proposal = proposal


def save_proposal(proposal: Proposal) -> None:
    text = yaml.safe_dump(proposal.model_dump(), sort_keys=False, allow_unicode=True)
    write_atomically(_folder() / f"{proposal.name}.yaml", text.encode())


def load_proposals() -> list[Proposal]:
    return [load_yaml(path, Proposal) for path in sorted(_folder().glob("*.yaml"))]


def _folder() -> Path:
    return user_home() / "proposals"
