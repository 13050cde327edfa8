instruction: close the left drawer
skill: true
objects: {pineapple: counter, pan: counter, red_bowl: counter, blue_bowl: counter}
fixtures: {left_drawer: open, right_drawer: closed}
expect: {fixtures: {left_drawer: closed, right_drawer: closed}}
---
instruction: close the right drawer
skill: true
objects: {starfruit: counter, duck: counter, milk: counter, pan: counter}
fixtures: {right_drawer: open, left_drawer: closed}
expect: {fixtures: {right_drawer: closed, left_drawer: closed}}
---
instruction: close the left drawer
skill: true
objects: {starfruit: counter, red_bowl: counter, pineapple: counter, milk: counter}
fixtures: {left_drawer: open, right_drawer: open}
expect: {fixtures: {left_drawer: closed, right_drawer: open}}
---
instruction: close the right drawer
skill: true
objects: {milk: counter, blue_bowl: counter, starfruit: counter, duck: counter}
fixtures: {right_drawer: open, left_drawer: open}
expect: {fixtures: {right_drawer: closed, left_drawer: open}}
