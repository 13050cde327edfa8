"""Cancels a task once the arm is at work, and leaves a lesson for the next time."""

from lmm3dp.client import Commander

with Commander() as robot:
    task = robot.start_task("Wash the pineapple.")
    for feedback in task.feedback():
        if feedback.phase == "acting":
            break
    print("The task ended as:", task.cancel().outcome)
    print("The lesson:", robot.correct("Close the left drawer first."))
