"""Calls skills directly, with no planner, and reads the policy's confidence."""

import sys

from lmm3dp.client import Commander

with Commander() as robot:
    for sentence in sys.argv[1:] or ("turn on the faucet", "turn off the faucet"):
        skill = robot.start_skill(sentence)
        for feedback in skill.feedback():
            print(f"{sentence}: keyframe {feedback.keyframe}, confidence {feedback.confidence:.2f}")
        if not (result := skill.result()).success:
            sys.exit(f"{result.error_code.name}: {result.message}")
