# The geometry is in first.xml.
front_camera: {position: [1.25, -0.5, 0.94], look_at: [0.42, -0.06, 0]}

# Objects on the counter are drawn with their centres anywhere in this rectangle of the unit that the arm can reach.
counter: {low: [0.31, -0.21], high: [0.79, 0.11]}

# Where the first and the second object go in each place, from its middle and along its axes.
spots:
  sink: [[-0.05, 0.01], [0.06, 0.01]]
  stove: [[-0.02, 0]]
  left_drawer: [[0, -0.005]]
  right_drawer: [[0, -0.005]]

# Each state holds over a share of the joint's travel. Between the two, a fixture is `ajar`.
fixtures:
  left_drawer: {closed: [0, 0.04], open: [0.85, 1]}
  right_drawer: {closed: [0, 0.04], open: [0.85, 1]}
  faucet: {off: [0, 0.25], on: [0.75, 1]}
  stove: {off: [0, 0.25], on: [0.75, 1]}
