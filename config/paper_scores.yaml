# The paper's success on its real robot, in percent, by suite and cell. `eval` plots ours beside it.
skills: {grasp: 90, place: 65, turn: 80, open: 40, close: 100}         # Table 1
distractors: {grasp: 56, place: 50, turn: 70, open: 40, close: 80}     # Table 1
two-kitchens: {grasp: 72, place: 67.5, turn: 70, open: 40, close: 85}  # Table 5
composition:  # Table 3
  milk_in_sink: 80
  duck_in_sink: 80
  pan_in_sink: 50
  starfruit_in_drawer: 80
  milk_in_drawer: 70
  pan_in_drawer: 40
planning:  # Table 4
  open_both_drawers: 90
  pan_in_closed_drawer: 80
  fruits_in_bowl: 90
  stack_bowls: 100
  pineapple_in_sink: 100
long-horizon: {fruits_in_sink: 60, duck_in_drawer: 40, wash_pineapple: 70}  # Table 7
recovery:  # Table 8
  noisy_turn_faucet: 80
  noisy_close_drawer: 70
  disturbed_find_fruits: 60
  disturbed_close_drawers: 50
  unaligned_pick_pan: 100
  unaligned_open_drawer: 90
