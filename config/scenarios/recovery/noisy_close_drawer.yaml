instruction: Close the left drawer.
objects: {pineapple: counter, duck: counter}
fixtures: {left_drawer: open}
pose_noise: {x: [-0.05, 0.05], y: [-0.05, 0.05], z: [-0.03, 0.03]}
expect: {fixtures: {left_drawer: closed}}
