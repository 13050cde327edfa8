"""Where the data that is not ours to ship lies. Tests that need it skip without it."""

from pathlib import Path

SAMPLES = Path(__file__).parents[2] / "shared" / "samples"
