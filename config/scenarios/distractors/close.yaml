instruction: close the left drawer
skill: true
objects: {duck: counter, starfruit: counter, pineapple: counter}
fixtures: {left_drawer: open, right_drawer: closed}
distractors: 1
expect: {fixtures: {left_drawer: closed, right_drawer: closed}}
---
instruction: close the right drawer
skill: true
objects: {milk: counter, red_bowl: counter, starfruit: counter}
fixtures: {right_drawer: open, left_drawer: closed}
distractors: 2
expect: {fixtures: {right_drawer: closed, left_drawer: closed}}
---
instruction: close the left drawer
skill: true
objects: {pan: counter, duck: counter, milk: counter}
fixtures: {left_drawer: open, right_drawer: open}
distractors: 2
expect: {fixtures: {left_drawer: closed, right_drawer: open}}
---
instruction: close the right drawer
skill: true
objects: {starfruit: counter, pineapple: counter, red_bowl: counter}
fixtures: {right_drawer: open, left_drawer: open}
distractors: 1
expect: {fixtures: {right_drawer: closed, left_drawer: open}}
