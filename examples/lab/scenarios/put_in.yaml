instruction: Put the mug in the microwave.
kitchen: ..
objects: {mug: counter, box: counter}
fixtures: {microwave: open}
expect: {objects: {mug: microwave, box: counter}}
---
instruction: Put the box on the shelf.
kitchen: ..
objects: {mug: counter, box: counter}
expect: {objects: {box: shelf, mug: counter}}
