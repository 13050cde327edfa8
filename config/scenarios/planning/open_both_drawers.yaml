instruction: Open both drawer doors.
plan_only: true
objects: {pineapple: counter, duck: counter}
expect: {fixtures: {left_drawer: open, right_drawer: open}, max_skills: 2}
---
instruction: Open both drawer doors.
plan_only: true
objects: {milk: counter, pan: counter}
fixtures: {left_drawer: open}
expect: {fixtures: {left_drawer: open, right_drawer: open}, max_skills: 1}
