instruction: grasp the mug
kitchen: ..
skill: true
objects: {mug: microwave, box: counter}
fixtures: {microwave: open}
expect: {objects: {mug: gripper, box: counter}}
---
instruction: grasp the box
kitchen: ..
skill: true
objects: {mug: counter, box: shelf}
expect: {objects: {box: gripper, mug: counter}}
