instruction: Put the fruits (pineapple, starfruit) into the bowl.
plan_only: true
objects: {pineapple: counter, starfruit: counter, duck: counter, red_bowl: counter}
expect:
  objects: {pineapple: red_bowl, starfruit: red_bowl, duck: counter}
---
instruction: Put the fruits (pineapple, starfruit) into the bowl.
plan_only: true
objects: {pineapple: counter, starfruit: counter, pan: counter, blue_bowl: counter}
expect:
  objects: {pineapple: blue_bowl, starfruit: blue_bowl, pan: counter}
