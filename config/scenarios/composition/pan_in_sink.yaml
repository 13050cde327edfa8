instruction: place it in the sink
skill: true
objects: {pan: gripper, pineapple: counter, red_bowl: counter, milk: counter, duck: counter}
expect: {objects: {pan: sink}}
