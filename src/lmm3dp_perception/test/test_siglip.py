import os
import subprocess
import sys

import pytest

from lmm3dp_perception.encoders import TEXT_ENCODER, locate


@pytest.mark.slow
def test_a_new_text_is_encoded_in_silence(tmp_path):
    """In a process of its own, since transformers' verbosity is global."""
    program = f"""
from lmm3dp_perception.finding.siglip import Siglip
print(Siglip({locate(TEXT_ENCODER)!r}).texts(["a duck"]).shape)
"""
    ran = subprocess.run(
        [sys.executable, "-c", program],
        env=os.environ | {"XDG_CACHE_HOME": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert (ran.stdout, ran.stderr) == ("(1, 768)\n", "")
