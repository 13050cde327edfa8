"""Runs one task, and prints how it goes."""

import sys

from lmm3dp.client import Commander

with Commander() as robot:
    task = robot.start_task(" ".join(sys.argv[1:]) or "Put the duck in the sink.")
    for feedback in task.feedback():
        print(f"{feedback.phase:<10} {feedback.step}")
    result = task.result()

print(f"{result.outcome}: {result.message} Its record is {result.run}.")
sys.exit(not result.success)
