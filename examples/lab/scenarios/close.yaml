instruction: close the microwave
kitchen: ..
skill: true
objects: {mug: microwave, box: counter}
fixtures: {microwave: open}
expect: {fixtures: {microwave: closed}}
---
instruction: close the drawer
kitchen: ..
skill: true
objects: {mug: counter, box: shelf}
fixtures: {drawer: open}
expect: {fixtures: {drawer: closed}}
