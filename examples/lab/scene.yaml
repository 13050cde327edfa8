# docs/kitchens.md explains each key. The geometry is in scene.xml.
version: 1
cameras:
  front: {position: [1.14, 0.79, 0.82], look_at: [0.24, 0.25, 0.02]}
  side: {position: [1.2, -0.08, 0.88], look_at: [0.22, -0.33, 0.09]}
  wrist: {}
counter: {low: [0.42, -0.2], high: [0.72, 0.2]}
shadows: true

objects:
  mug: {model: objects/mug.xml, room: 0.11}
  box: {model: objects/box.xml, room: 0.11}

places:
  microwave: {spots: [[-0.05, 0]], spread: 0.02, shown_with: [mug]}
  shelf: {spots: [[-0.03, 0]], spread: 0.03, shown_with: [box], surface: true}

fixtures:
  microwave: {closed: [0, 0.03], open: [0.85, 1]}
  drawer: {closed: [0, 0.04], open: [0.85, 1]}

variation:
  movable: [oven, chest, rack]
  movable_shift: 0.1
  movable_turn_degrees: 20
  unit_shift: 0
  unit_turn_degrees: 0
  calibration_shift: 0.005
  calibration_turn_degrees: 0.5
