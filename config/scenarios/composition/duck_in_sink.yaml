instruction: place it in the sink
skill: true
objects: {duck: gripper, starfruit: counter, milk: counter, red_bowl: counter, pan: counter}
expect: {objects: {duck: sink}}
