instruction: open the left drawer
skill: true
objects: {blue_bowl: counter, pineapple: counter, red_bowl: counter, pan: counter}
fixtures: {left_drawer: closed, right_drawer: closed}
expect: {fixtures: {left_drawer: open, right_drawer: closed}}
---
instruction: open the left cabinet
skill: true
kitchen: second
objects: {blue_bowl: counter, pineapple: counter, red_bowl: counter, pan: counter}
fixtures: {left_cabinet: closed, right_cabinet: closed}
expect: {fixtures: {left_cabinet: open, right_cabinet: closed}}
---
instruction: open the right drawer
skill: true
objects: {duck: counter, red_bowl: counter, pan: counter, milk: counter}
fixtures: {right_drawer: closed, left_drawer: closed}
expect: {fixtures: {right_drawer: open, left_drawer: closed}}
---
instruction: open the right cabinet
skill: true
kitchen: second
objects: {duck: counter, red_bowl: counter, pan: counter, milk: counter}
fixtures: {right_cabinet: closed, left_cabinet: closed}
expect: {fixtures: {right_cabinet: open, left_cabinet: closed}}
---
instruction: open the left drawer
skill: true
objects: {pan: counter, milk: counter, blue_bowl: counter, starfruit: counter}
fixtures: {left_drawer: closed, right_drawer: open}
expect: {fixtures: {left_drawer: open, right_drawer: open}}
---
instruction: open the left cabinet
skill: true
kitchen: second
objects: {pan: counter, milk: counter, blue_bowl: counter, starfruit: counter}
fixtures: {left_cabinet: closed, right_cabinet: open}
expect: {fixtures: {left_cabinet: open, right_cabinet: open}}
---
instruction: open the right drawer
skill: true
objects: {pineapple: counter, milk: counter, blue_bowl: counter, pan: counter}
fixtures: {right_drawer: closed, left_drawer: open}
expect: {fixtures: {right_drawer: open, left_drawer: open}}
---
instruction: open the right cabinet
skill: true
kitchen: second
objects: {pineapple: counter, milk: counter, blue_bowl: counter, pan: counter}
fixtures: {right_cabinet: closed, left_cabinet: open}
expect: {fixtures: {right_cabinet: open, left_cabinet: open}}
