instruction: grasp the pineapple
skill: true
objects: {pineapple: counter, milk: counter, red_bowl: counter, blue_bowl: counter}
expect: {objects: {pineapple: gripper}}
---
instruction: grasp the pineapple
skill: true
kitchen: second
objects: {pineapple: counter, milk: counter, red_bowl: counter, blue_bowl: counter}
expect: {objects: {pineapple: gripper}}
---
instruction: grasp the starfruit
skill: true
objects: {starfruit: counter, duck: counter, red_bowl: counter, pan: counter}
expect: {objects: {starfruit: gripper}}
---
instruction: grasp the starfruit
skill: true
kitchen: second
objects: {starfruit: counter, duck: counter, red_bowl: counter, pan: counter}
expect: {objects: {starfruit: gripper}}
---
instruction: grasp the milk
skill: true
objects: {milk: counter, blue_bowl: counter, red_bowl: counter, pineapple: counter}
expect: {objects: {milk: gripper}}
---
instruction: grasp the milk
skill: true
kitchen: second
objects: {milk: counter, blue_bowl: counter, red_bowl: counter, pineapple: counter}
expect: {objects: {milk: gripper}}
---
instruction: grasp the duck
skill: true
objects: {duck: counter, red_bowl: counter, pineapple: counter, pan: counter}
expect: {objects: {duck: gripper}}
---
instruction: grasp the duck
skill: true
kitchen: second
objects: {duck: counter, red_bowl: counter, pineapple: counter, pan: counter}
expect: {objects: {duck: gripper}}
---
instruction: grasp the pan
skill: true
objects: {pan: counter, milk: counter, red_bowl: counter, starfruit: counter}
expect: {objects: {pan: gripper}}
---
instruction: grasp the pan
skill: true
kitchen: second
objects: {pan: counter, milk: counter, red_bowl: counter, starfruit: counter}
expect: {objects: {pan: gripper}}
---
instruction: grasp the red bowl
skill: true
objects: {red_bowl: counter, starfruit: counter, duck: counter, pan: counter}
expect: {objects: {red_bowl: gripper}}
---
instruction: grasp the red bowl
skill: true
kitchen: second
objects: {red_bowl: counter, starfruit: counter, duck: counter, pan: counter}
expect: {objects: {red_bowl: gripper}}
---
instruction: grasp the blue bowl
skill: true
objects: {blue_bowl: counter, duck: counter, starfruit: counter, pan: counter}
expect: {objects: {blue_bowl: gripper}}
---
instruction: grasp the blue bowl
skill: true
kitchen: second
objects: {blue_bowl: counter, duck: counter, starfruit: counter, pan: counter}
expect: {objects: {blue_bowl: gripper}}
---
instruction: grasp the pineapple
skill: true
objects: {pineapple: sink, blue_bowl: counter, milk: counter, pan: counter, duck: counter}
expect: {objects: {pineapple: gripper}}
---
instruction: grasp the pineapple
skill: true
kitchen: second
objects: {pineapple: sink, blue_bowl: counter, milk: counter, pan: counter, duck: counter}
expect: {objects: {pineapple: gripper}}
---
instruction: grasp the duck
skill: true
objects: {duck: left_drawer, pineapple: counter, blue_bowl: counter, starfruit: counter, milk: counter}
fixtures: {left_drawer: open}
expect: {objects: {duck: gripper}}
---
instruction: grasp the duck
skill: true
kitchen: second
objects: {duck: left_cabinet, pineapple: counter, blue_bowl: counter, starfruit: counter, milk: counter}
fixtures: {left_cabinet: open}
expect: {objects: {duck: gripper}}
---
instruction: grasp the starfruit
skill: true
objects: {starfruit: red_bowl, red_bowl: counter, pineapple: counter, duck: counter, blue_bowl: counter}
expect: {objects: {starfruit: gripper}}
---
instruction: grasp the starfruit
skill: true
kitchen: second
objects: {starfruit: red_bowl, red_bowl: counter, pineapple: counter, duck: counter, blue_bowl: counter}
expect: {objects: {starfruit: gripper}}
---
instruction: grasp the milk
skill: true
objects: {milk: right_drawer, duck: counter, pan: counter, red_bowl: counter, blue_bowl: counter}
fixtures: {right_drawer: open}
expect: {objects: {milk: gripper}}
---
instruction: grasp the milk
skill: true
kitchen: second
objects: {milk: right_cabinet, duck: counter, pan: counter, red_bowl: counter, blue_bowl: counter}
fixtures: {right_cabinet: open}
expect: {objects: {milk: gripper}}
---
instruction: grasp the pan
skill: true
objects: {pan: sink, duck: counter, blue_bowl: counter, red_bowl: counter, pineapple: counter}
expect: {objects: {pan: gripper}}
---
instruction: grasp the pan
skill: true
kitchen: second
objects: {pan: sink, duck: counter, blue_bowl: counter, red_bowl: counter, pineapple: counter}
expect: {objects: {pan: gripper}}
---
instruction: grasp the duck
skill: true
objects: {duck: blue_bowl, blue_bowl: counter, milk: counter, pineapple: counter, pan: counter}
expect: {objects: {duck: gripper}}
---
instruction: grasp the duck
skill: true
kitchen: second
objects: {duck: blue_bowl, blue_bowl: counter, milk: counter, pineapple: counter, pan: counter}
expect: {objects: {duck: gripper}}
