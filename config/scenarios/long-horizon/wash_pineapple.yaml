instruction: Wash the pineapple.
objects: {pineapple: counter, duck: counter, starfruit: counter, blue_bowl: counter}
expect:
  objects: {pineapple: sink, duck: counter, starfruit: counter}
  fixtures: {faucet: on}
