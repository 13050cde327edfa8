"""Other ways to say an instruction. They live in the core, as the policy reads them too."""

from lmm3dp_core.wordings import reword

__all__ = ["reword"]
