instruction: place it in the sink
skill: true
objects: {milk: gripper, red_bowl: counter, starfruit: counter, duck: counter, pan: counter}
expect: {objects: {milk: sink}}
