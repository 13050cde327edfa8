instruction: place it in the sink
skill: true
objects: {pineapple: gripper, pan: counter, duck: counter, red_bowl: counter}
distractors: 1
expect: {objects: {pineapple: sink}}
---
instruction: place it in the left drawer
skill: true
objects: {duck: gripper, red_bowl: counter, milk: counter, pan: counter}
fixtures: {left_drawer: open}
distractors: 2
expect: {objects: {duck: left_drawer}}
---
instruction: place it in the right drawer
skill: true
objects: {pineapple: gripper, starfruit: counter, red_bowl: counter, blue_bowl: counter}
fixtures: {right_drawer: open}
distractors: 2
expect: {objects: {pineapple: right_drawer}}
---
instruction: place it in the red bowl
skill: true
objects: {starfruit: gripper, red_bowl: counter, pineapple: counter, duck: counter}
distractors: 1
expect: {objects: {starfruit: red_bowl}}
---
instruction: place it in the blue bowl
skill: true
objects: {duck: gripper, blue_bowl: counter, milk: counter, pan: counter}
distractors: 1
expect: {objects: {duck: blue_bowl}}
---
instruction: place it on the counter
skill: true
objects: {milk: gripper, duck: counter, red_bowl: counter, blue_bowl: counter}
distractors: 2
expect: {objects: {milk: counter}}
---
instruction: place it on the stove
skill: true
objects: {pan: gripper, starfruit: counter, milk: counter, blue_bowl: counter}
distractors: 2
expect: {objects: {pan: stove}}
---
instruction: place it in the sink
skill: true
objects: {starfruit: gripper, duck: counter, blue_bowl: counter, red_bowl: counter}
distractors: 1
expect: {objects: {starfruit: sink}}
---
instruction: place it in the red bowl
skill: true
objects: {blue_bowl: gripper, red_bowl: counter, milk: counter, duck: counter}
distractors: 1
expect: {objects: {blue_bowl: red_bowl}}
---
instruction: place it on the counter
skill: true
objects: {red_bowl: gripper, pineapple: counter, blue_bowl: counter, starfruit: counter}
distractors: 2
expect: {objects: {red_bowl: counter}}
