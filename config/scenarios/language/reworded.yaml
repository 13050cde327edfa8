# Only "pick up the duck" and "shut the left drawer" are among the recipe's rewordings.
instruction: pick up the duck
skill: true
objects: {duck: counter, starfruit: counter, pineapple: counter, pan: counter}
expect: {objects: {duck: gripper}}
---
instruction: fetch the pineapple
skill: true
objects: {pineapple: counter, starfruit: counter, duck: counter, milk: counter}
expect: {objects: {pineapple: gripper}}
---
instruction: pick the milk up
skill: true
objects: {milk: counter, blue_bowl: counter, pan: counter, duck: counter}
expect: {objects: {milk: gripper}}
---
instruction: grip the blue bowl
skill: true
objects: {blue_bowl: counter, red_bowl: counter, milk: counter, pan: counter}
expect: {objects: {blue_bowl: gripper}}
---
instruction: lift up the pan
skill: true
objects: {pan: counter, milk: counter, blue_bowl: counter, red_bowl: counter}
expect: {objects: {pan: gripper}}
---
instruction: shut the left drawer
skill: true
objects: {duck: counter, pan: counter}
fixtures: {left_drawer: open}
expect: {fixtures: {left_drawer: closed}}
---
instruction: slide the right drawer open
skill: true
objects: {duck: counter, pan: counter}
fixtures: {right_drawer: closed}
expect: {fixtures: {right_drawer: open}}
---
instruction: switch the water off
skill: true
objects: {duck: counter, pan: counter}
fixtures: {faucet: on}
expect: {fixtures: {faucet: off}}
---
instruction: put that in the sink
skill: true
objects: {pineapple: gripper, milk: counter, red_bowl: counter}
expect: {objects: {pineapple: sink}}
---
instruction: leave it on the stove
skill: true
objects: {pineapple: gripper, milk: counter, red_bowl: counter}
expect: {objects: {pineapple: stove}}
