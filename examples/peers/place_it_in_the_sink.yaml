instruction: place it in the sink
skill: true
objects: {pineapple: gripper, duck: counter, red_bowl: counter}
expect: {objects: {pineapple: sink}}
