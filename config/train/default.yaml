# The default recipe. lmm3dp_learning/recipe.py lists the other keys.
steps: 12000
batch_size: 12
learning_rate: 0.002
weight_decay: 0.05
samplings: 3
push_overshoot: 0.02
field: {patch_share: 0.45}

# Each phrase of an instruction is also shown as these.
rewordings:
  grasp: [pick up, grab, take, lift, get, pick]
  place it: [put it, set it down, put it down, drop it, place the object, put this]
  in the: [into the, inside the]
  on the counter: [on the table, onto the worktop]
  on the stove: [onto the stove, on the hob]
  open: [pull open, pull out]
  close: [shut, push in, push shut]
  turn on the faucet: [turn the faucet on, switch on the tap, turn on the water, turn the tap on]
  turn off the faucet: [turn the faucet off, switch off the tap, turn off the water, turn the tap off]
  milk: [milk carton]
  duck: [rubber duck]
  pan: [frying pan, gray pan]
  starfruit: [star fruit]
  left drawer: [red drawer, left red drawer]
  right drawer: [orange drawer, right orange drawer]
  left cabinet: [purple cabinet, left cupboard, left cabinet door]
  right cabinet: [yellow cabinet, right cupboard, right cabinet door]
