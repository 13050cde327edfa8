instruction: open the microwave
kitchen: ..
skill: true
objects: {mug: microwave, box: counter}
expect: {fixtures: {microwave: open}}
---
instruction: open the drawer
kitchen: ..
skill: true
objects: {mug: counter, box: shelf}
expect: {fixtures: {drawer: open}}
