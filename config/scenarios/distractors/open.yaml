instruction: open the left drawer
skill: true
objects: {milk: counter, starfruit: counter, duck: counter}
fixtures: {left_drawer: closed, right_drawer: closed}
distractors: 1
expect: {fixtures: {left_drawer: open, right_drawer: closed}}
---
instruction: open the right drawer
skill: true
objects: {red_bowl: counter, blue_bowl: counter, pineapple: counter}
fixtures: {right_drawer: closed, left_drawer: closed}
distractors: 2
expect: {fixtures: {right_drawer: open, left_drawer: closed}}
---
instruction: open the left drawer
skill: true
objects: {pineapple: counter, pan: counter, milk: counter}
fixtures: {left_drawer: closed, right_drawer: open}
distractors: 2
expect: {fixtures: {left_drawer: open, right_drawer: open}}
---
instruction: open the right drawer
skill: true
objects: {milk: counter, red_bowl: counter, starfruit: counter}
fixtures: {right_drawer: closed, left_drawer: open}
distractors: 1
expect: {fixtures: {right_drawer: open, left_drawer: open}}
