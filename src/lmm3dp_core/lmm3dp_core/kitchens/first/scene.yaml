version: 1
cameras:
  front: {position: [1.25, -0.5, 0.94], look_at: [0.42, -0.06, 0]}
  wrist: {}
counter: {low: [0.31, -0.21], high: [0.79, 0.11]}

# As in the paper's Table 3, `shown_with` leaves the other pairs to test composition.
places:
  sink: {spots: [[-0.05, 0.01], [0.06, 0.01]], shown_with: [pineapple, starfruit]}
  stove: {spots: [[-0.02, 0]], surface: true}
  left_drawer: {spots: [[0, -0.005]], shown_with: [pineapple, duck], excludes: [red_bowl, blue_bowl]}
  right_drawer: {spots: [[0, -0.005]], shown_with: [pineapple, duck], excludes: [red_bowl, blue_bowl]}

fixtures:
  left_drawer: {closed: [0, 0.04], open: [0.85, 1]}
  right_drawer: {closed: [0, 0.04], open: [0.85, 1]}
  faucet: {off: [0, 0.25], on: [0.75, 1]}
  stove: {off: [0, 0.25], on: [0.75, 1]}
left_to_teach: [stove]

objects:
  pineapple: {model: ../common/objects/pineapple.xml, room: 0.068, grasp: [-0.012, 0, 0.024], fits_in_bowl: true}
  starfruit: {model: ../common/objects/starfruit.xml, room: 0.06, grasp: [0, 0, 0.021], fits_in_bowl: true}
  milk: {model: ../common/objects/milk.xml, room: 0.095, grasp: [0, 0, 0.06]}
  duck: {model: ../common/objects/duck.xml, room: 0.078, grasp: [-0.003, 0, 0.03], fits_in_bowl: true}
  pan: {model: ../common/objects/pan.xml, room: 0.09, grasp: [0.031, 0, 0.022]}
  red_bowl: {model: ../common/objects/red_bowl.xml, room: 0.1, grasp: [0, 0.073, 0.04], bowl: true, fits_in_bowl: true}
  blue_bowl: {model: ../common/objects/blue_bowl.xml, room: 0.1, grasp: [0, 0.073, 0.04], bowl: true, fits_in_bowl: true}
  toy_car: {model: ../common/objects/toy_car.xml, room: 0.06, toy: true}
  toy_bear: {model: ../common/objects/toy_bear.xml, room: 0.078, toy: true}
  toy_blocks: {model: ../common/objects/toy_blocks.xml, room: 0.06, toy: true}
  toy_rings: {model: ../common/objects/toy_rings.xml, room: 0.07, toy: true}
  toy_pig: {model: ../common/objects/toy_pig.xml, room: 0.06, toy: true}
start: {always: [pineapple, duck], others: 2}
