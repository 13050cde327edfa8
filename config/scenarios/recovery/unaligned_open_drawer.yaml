instruction: Open the left drawer.
objects: {pineapple: counter, duck: counter}
fixtures: {left_drawer: open}
expect: {fixtures: {left_drawer: open}, max_skills: 0, outcome: already_done}
---
instruction: Open the right drawer.
objects: {milk: counter, starfruit: counter}
fixtures: {right_drawer: open}
expect: {fixtures: {right_drawer: open}, max_skills: 0, outcome: already_done}
