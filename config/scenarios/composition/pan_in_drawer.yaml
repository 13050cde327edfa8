instruction: place it in the left drawer
skill: true
objects: {pan: gripper, starfruit: counter, pineapple: counter, duck: counter, milk: counter}
fixtures: {left_drawer: open}
expect: {objects: {pan: left_drawer}}
---
instruction: place it in the right drawer
skill: true
objects: {pan: gripper, red_bowl: counter, duck: counter, starfruit: counter, pineapple: counter}
fixtures: {right_drawer: open}
expect: {objects: {pan: right_drawer}}
