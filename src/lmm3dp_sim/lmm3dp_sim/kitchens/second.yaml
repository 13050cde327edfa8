# The keys are explained in first.yaml; the geometry is in second.xml.
front_camera: {position: [1.25, 0.5, 0.96], look_at: [0.42, 0.04, 0]}

counter: {low: [0.31, -0.07], high: [0.79, 0.25]}

spots:
  sink: [[-0.05, -0.01], [0.06, -0.01]]
  stove: [[-0.02, 0]]
  left_cabinet: [[0, -0.015]]
  right_cabinet: [[0, -0.015]]

fixtures:
  left_cabinet: {closed: [0, 0.03], open: [0.85, 1]}
  right_cabinet: {closed: [0, 0.03], open: [0.85, 1]}
  faucet: {off: [0, 0.25], on: [0.75, 1]}
  stove: {off: [0, 0.25], on: [0.75, 1]}
