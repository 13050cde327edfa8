instruction: close the left drawer
skill: true
objects: {pineapple: counter, pan: counter, red_bowl: counter, blue_bowl: counter}
fixtures: {left_drawer: open, right_drawer: closed}
expect: {fixtures: {left_drawer: closed, right_drawer: closed}}
---
instruction: close the left cabinet
skill: true
kitchen: second
objects: {pineapple: counter, pan: counter, red_bowl: counter, blue_bowl: counter}
fixtures: {left_cabinet: open, right_cabinet: closed}
expect: {fixtures: {left_cabinet: closed, right_cabinet: closed}}
---
instruction: close the right drawer
skill: true
objects: {starfruit: counter, duck: counter, milk: counter, pan: counter}
fixtures: {right_drawer: open, left_drawer: closed}
expect: {fixtures: {right_drawer: closed, left_drawer: closed}}
---
instruction: close the right cabinet
skill: true
kitchen: second
objects: {starfruit: counter, duck: counter, milk: counter, pan: counter}
fixtures: {right_cabinet: open, left_cabinet: closed}
expect: {fixtures: {right_cabinet: closed, left_cabinet: closed}}
---
instruction: close the left drawer
skill: true
objects: {starfruit: counter, red_bowl: counter, pineapple: counter, milk: counter}
fixtures: {left_drawer: open, right_drawer: open}
expect: {fixtures: {left_drawer: closed, right_drawer: open}}
---
instruction: close the left cabinet
skill: true
kitchen: second
objects: {starfruit: counter, red_bowl: counter, pineapple: counter, milk: counter}
fixtures: {left_cabinet: open, right_cabinet: open}
expect: {fixtures: {left_cabinet: closed, right_cabinet: open}}
---
instruction: close the right drawer
skill: true
objects: {milk: counter, blue_bowl: counter, starfruit: counter, duck: counter}
fixtures: {right_drawer: open, left_drawer: open}
expect: {fixtures: {right_drawer: closed, left_drawer: open}}
---
instruction: close the right cabinet
skill: true
kitchen: second
objects: {milk: counter, blue_bowl: counter, starfruit: counter, duck: counter}
fixtures: {right_cabinet: open, left_cabinet: open}
expect: {fixtures: {right_cabinet: closed, left_cabinet: open}}
