# room: the radius kept free around an object in a layout, so that a hand can get at it.
# grasp: where the demonstrator puts the fingertips, in the object's frame; they close along its y.
pineapple: {room: 0.068, grasp: [-0.012, 0, 0.024], fits_in_bowl: true}
starfruit: {room: 0.06, grasp: [0, 0, 0.021], fits_in_bowl: true}
milk: {room: 0.095, grasp: [0, 0, 0.06]}
duck: {room: 0.078, grasp: [-0.003, 0, 0.03], fits_in_bowl: true}
pan: {room: 0.09, grasp: [0.031, 0, 0.022]}
red_bowl: {room: 0.1, grasp: [0, 0.073, 0.04], bowl: true, fits_in_bowl: true}
blue_bowl: {room: 0.1, grasp: [0, 0.073, 0.04], bowl: true, fits_in_bowl: true}

# Distractors: no demonstration shows these.
toy_car: {room: 0.06, toy: true}
toy_bear: {room: 0.078, toy: true}
toy_blocks: {room: 0.06, toy: true}
toy_rings: {room: 0.07, toy: true}
toy_pig: {room: 0.06, toy: true}
