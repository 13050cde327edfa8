instruction: open the left drawer
skill: true
objects: {blue_bowl: counter, pineapple: counter, red_bowl: counter, pan: counter}
fixtures: {left_drawer: closed, right_drawer: closed}
expect: {fixtures: {left_drawer: open, right_drawer: closed}}
---
instruction: open the right drawer
skill: true
objects: {duck: counter, red_bowl: counter, pan: counter, milk: counter}
fixtures: {right_drawer: closed, left_drawer: closed}
expect: {fixtures: {right_drawer: open, left_drawer: closed}}
---
instruction: open the left drawer
skill: true
objects: {pan: counter, milk: counter, blue_bowl: counter, starfruit: counter}
fixtures: {left_drawer: closed, right_drawer: open}
expect: {fixtures: {left_drawer: open, right_drawer: open}}
---
instruction: open the right drawer
skill: true
objects: {pineapple: counter, milk: counter, blue_bowl: counter, pan: counter}
fixtures: {right_drawer: closed, left_drawer: open}
expect: {fixtures: {right_drawer: open, left_drawer: open}}
