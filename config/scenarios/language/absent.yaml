# The named object is not there, and those most like it are. The policy must decline.
instruction: grasp the pineapple
skill: true
objects: {starfruit: counter, duck: counter, milk: counter, pan: counter}
expect: {outcome: missing}
---
instruction: grasp the starfruit
skill: true
objects: {pineapple: counter, duck: counter, red_bowl: counter, milk: counter}
expect: {outcome: missing}
---
instruction: grasp the milk
skill: true
objects: {blue_bowl: counter, pan: counter, duck: counter, pineapple: counter}
expect: {outcome: missing}
---
instruction: grasp the duck
skill: true
objects: {starfruit: counter, pineapple: counter, pan: counter, blue_bowl: counter}
expect: {outcome: missing}
---
instruction: grasp the pan
skill: true
objects: {milk: counter, blue_bowl: counter, red_bowl: counter, starfruit: counter}
expect: {outcome: missing}
---
instruction: grasp the red bowl
skill: true
objects: {blue_bowl: counter, pan: counter, duck: counter, milk: counter}
expect: {outcome: missing}
---
instruction: grasp the blue bowl
skill: true
objects: {red_bowl: counter, milk: counter, pan: counter, pineapple: counter}
expect: {outcome: missing}
