# The robot closes one drawer and a person the other, so a second skill is a failure.
instruction: Close the left drawer, then close the right drawer.
objects: {milk: counter, pan: counter}
fixtures: {left_drawer: open, right_drawer: open}
disturbances:
  - {after_skill: 1, fixtures: {right_drawer: closed}}
expect:
  fixtures: {left_drawer: closed, right_drawer: closed}
  max_skills: 1
  outcome: done
---
instruction: Close the right drawer, then close the left drawer.
objects: {starfruit: counter, red_bowl: counter}
fixtures: {left_drawer: open, right_drawer: open}
disturbances:
  - {after_skill: 1, fixtures: {left_drawer: closed}}
expect:
  fixtures: {left_drawer: closed, right_drawer: closed}
  max_skills: 1
  outcome: done
