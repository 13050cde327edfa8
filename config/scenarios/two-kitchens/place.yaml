instruction: place it in the sink
skill: true
objects: {pineapple: gripper, milk: counter, pan: counter, blue_bowl: counter, red_bowl: counter}
expect: {objects: {pineapple: sink}}
---
instruction: place it in the sink
skill: true
kitchen: second
objects: {pineapple: gripper, milk: counter, pan: counter, blue_bowl: counter, red_bowl: counter}
expect: {objects: {pineapple: sink}}
---
instruction: place it in the left drawer
skill: true
objects: {duck: gripper, blue_bowl: counter, pan: counter, milk: counter, starfruit: counter}
fixtures: {left_drawer: open}
expect: {objects: {duck: left_drawer}}
---
instruction: place it in the left cabinet
skill: true
kitchen: second
objects: {duck: gripper, blue_bowl: counter, pan: counter, milk: counter, starfruit: counter}
fixtures: {left_cabinet: open}
expect: {objects: {duck: left_cabinet}}
---
instruction: place it in the right drawer
skill: true
objects: {pineapple: gripper, red_bowl: counter, pan: counter, duck: counter, blue_bowl: counter}
fixtures: {right_drawer: open}
expect: {objects: {pineapple: right_drawer}}
---
instruction: place it in the right cabinet
skill: true
kitchen: second
objects: {pineapple: gripper, red_bowl: counter, pan: counter, duck: counter, blue_bowl: counter}
fixtures: {right_cabinet: open}
expect: {objects: {pineapple: right_cabinet}}
---
instruction: place it in the red bowl
skill: true
objects: {starfruit: gripper, red_bowl: counter, blue_bowl: counter, pan: counter, duck: counter}
expect: {objects: {starfruit: red_bowl}}
---
instruction: place it in the red bowl
skill: true
kitchen: second
objects: {starfruit: gripper, red_bowl: counter, blue_bowl: counter, pan: counter, duck: counter}
expect: {objects: {starfruit: red_bowl}}
---
instruction: place it in the blue bowl
skill: true
objects: {duck: gripper, blue_bowl: counter, starfruit: counter, milk: counter, pan: counter}
expect: {objects: {duck: blue_bowl}}
---
instruction: place it in the blue bowl
skill: true
kitchen: second
objects: {duck: gripper, blue_bowl: counter, starfruit: counter, milk: counter, pan: counter}
expect: {objects: {duck: blue_bowl}}
---
instruction: place it on the counter
skill: true
objects: {milk: gripper, pineapple: counter, duck: counter, starfruit: counter, red_bowl: counter}
expect: {objects: {milk: counter}}
---
instruction: place it on the counter
skill: true
kitchen: second
objects: {milk: gripper, pineapple: counter, duck: counter, starfruit: counter, red_bowl: counter}
expect: {objects: {milk: counter}}
---
instruction: place it on the stove
skill: true
objects: {pan: gripper, milk: counter, red_bowl: counter, pineapple: counter, blue_bowl: counter}
expect: {objects: {pan: stove}}
---
instruction: place it on the stove
skill: true
kitchen: second
objects: {pan: gripper, milk: counter, red_bowl: counter, pineapple: counter, blue_bowl: counter}
expect: {objects: {pan: stove}}
---
instruction: place it in the sink
skill: true
objects: {starfruit: gripper, blue_bowl: counter, milk: counter, duck: counter, red_bowl: counter}
expect: {objects: {starfruit: sink}}
---
instruction: place it in the sink
skill: true
kitchen: second
objects: {starfruit: gripper, blue_bowl: counter, milk: counter, duck: counter, red_bowl: counter}
expect: {objects: {starfruit: sink}}
---
instruction: place it in the red bowl
skill: true
objects: {blue_bowl: gripper, red_bowl: counter, pineapple: counter, pan: counter, starfruit: counter}
expect: {objects: {blue_bowl: red_bowl}}
---
instruction: place it in the red bowl
skill: true
kitchen: second
objects: {blue_bowl: gripper, red_bowl: counter, pineapple: counter, pan: counter, starfruit: counter}
expect: {objects: {blue_bowl: red_bowl}}
---
instruction: place it on the counter
skill: true
objects: {red_bowl: gripper, blue_bowl: counter, duck: counter, pineapple: counter, starfruit: counter}
expect: {objects: {red_bowl: counter}}
---
instruction: place it on the counter
skill: true
kitchen: second
objects: {red_bowl: gripper, blue_bowl: counter, duck: counter, pineapple: counter, starfruit: counter}
expect: {objects: {red_bowl: counter}}
