instruction: Turn on the faucet.
objects: {pineapple: counter, duck: counter}
pose_noise: {x: [-0.05, 0.05], y: [-0.05, 0.05], z: [0, 0.08]}
expect: {fixtures: {faucet: on}}
