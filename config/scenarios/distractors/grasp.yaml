instruction: grasp the pineapple
skill: true
objects: {pineapple: counter, pan: counter, blue_bowl: counter}
distractors: 1
expect: {objects: {pineapple: gripper}}
---
instruction: grasp the starfruit
skill: true
objects: {starfruit: counter, red_bowl: counter, pan: counter}
distractors: 2
expect: {objects: {starfruit: gripper}}
---
instruction: grasp the milk
skill: true
objects: {milk: counter, blue_bowl: counter, red_bowl: counter}
distractors: 2
expect: {objects: {milk: gripper}}
---
instruction: grasp the duck
skill: true
objects: {duck: counter, blue_bowl: counter, red_bowl: counter}
distractors: 1
expect: {objects: {duck: gripper}}
---
instruction: grasp the pan
skill: true
objects: {pan: counter, pineapple: counter, red_bowl: counter}
distractors: 1
expect: {objects: {pan: gripper}}
---
instruction: grasp the red bowl
skill: true
objects: {red_bowl: counter, pan: counter, milk: counter}
distractors: 2
expect: {objects: {red_bowl: gripper}}
---
instruction: grasp the blue bowl
skill: true
objects: {blue_bowl: counter, duck: counter, starfruit: counter}
distractors: 2
expect: {objects: {blue_bowl: gripper}}
---
instruction: grasp the pineapple
skill: true
objects: {pineapple: sink, duck: counter, pan: counter, blue_bowl: counter}
distractors: 1
expect: {objects: {pineapple: gripper}}
---
instruction: grasp the duck
skill: true
objects: {duck: left_drawer, red_bowl: counter, milk: counter, blue_bowl: counter}
fixtures: {left_drawer: open}
distractors: 1
expect: {objects: {duck: gripper}}
---
instruction: grasp the starfruit
skill: true
objects: {starfruit: red_bowl, red_bowl: counter, pineapple: counter, pan: counter}
distractors: 2
expect: {objects: {starfruit: gripper}}
---
instruction: grasp the milk
skill: true
objects: {milk: right_drawer, red_bowl: counter, duck: counter, pineapple: counter}
fixtures: {right_drawer: open}
distractors: 2
expect: {objects: {milk: gripper}}
---
instruction: grasp the pan
skill: true
objects: {pan: sink, duck: counter, red_bowl: counter, starfruit: counter}
distractors: 1
expect: {objects: {pan: gripper}}
---
instruction: grasp the duck
skill: true
objects: {duck: blue_bowl, blue_bowl: counter, pineapple: counter, milk: counter}
distractors: 1
expect: {objects: {duck: gripper}}
