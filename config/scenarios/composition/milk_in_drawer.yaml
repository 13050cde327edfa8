instruction: place it in the left drawer
skill: true
objects: {milk: gripper, pan: counter, duck: counter, blue_bowl: counter, red_bowl: counter}
fixtures: {left_drawer: open}
expect: {objects: {milk: left_drawer}}
---
instruction: place it in the right drawer
skill: true
objects: {milk: gripper, pan: counter, pineapple: counter, blue_bowl: counter, red_bowl: counter}
fixtures: {right_drawer: open}
expect: {objects: {milk: right_drawer}}
