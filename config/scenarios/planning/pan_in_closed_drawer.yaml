instruction: Place the gray pan in the drawer, which is closed initially.
plan_only: true
objects: {pan: counter, duck: counter, blue_bowl: counter}
expect:
  objects: {pan: [left_drawer, right_drawer], duck: counter, blue_bowl: counter}
---
instruction: Place the gray pan in the drawer, which is closed initially.
plan_only: true
objects: {pan: counter, starfruit: counter}
fixtures: {left_drawer: open}
expect:
  objects: {pan: right_drawer, starfruit: counter}
