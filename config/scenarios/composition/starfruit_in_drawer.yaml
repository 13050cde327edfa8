instruction: place it in the left drawer
skill: true
objects: {starfruit: gripper, milk: counter, pan: counter, duck: counter, red_bowl: counter}
fixtures: {left_drawer: open}
expect: {objects: {starfruit: left_drawer}}
---
instruction: place it in the right drawer
skill: true
objects: {starfruit: gripper, duck: counter, pan: counter, blue_bowl: counter, red_bowl: counter}
fixtures: {right_drawer: open}
expect: {objects: {starfruit: right_drawer}}
