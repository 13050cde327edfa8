"""Other ways to say an instruction, so that the policy learns its meaning, not its spelling."""

import re


def reword(instruction: str, rewordings: dict[str, list[str]]) -> list[str]:
    """The instruction itself, then every combination of the rewordings that apply to it."""
    wordings = [instruction]
    for phrase, others in rewordings.items():
        pattern = re.compile(rf"\b{re.escape(phrase)}\b")
        if pattern.search(instruction):
            wordings += [
                other.join(pattern.split(wording)) for wording in wordings for other in others
            ]
    return list(dict.fromkeys(wordings))
