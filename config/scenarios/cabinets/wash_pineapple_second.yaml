instruction: Wash the pineapple.
kitchen: second
objects: {pineapple: counter, duck: counter, milk: counter, blue_bowl: counter}
expect:
  objects: {pineapple: sink, duck: counter}
  fixtures: {faucet: on}
