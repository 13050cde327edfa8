# Only one bowl starts on the table, so that there is one right order to expect.
instruction: Stack all the bowls on the kitchen table.
plan_only: true
objects: {red_bowl: counter, blue_bowl: stove, pan: counter}
expect:
  objects: {red_bowl: counter, blue_bowl: red_bowl, pan: counter}
---
instruction: Stack all the bowls on the kitchen table.
plan_only: true
objects: {blue_bowl: counter, red_bowl: sink, duck: counter}
expect:
  objects: {blue_bowl: counter, red_bowl: blue_bowl, duck: counter}
