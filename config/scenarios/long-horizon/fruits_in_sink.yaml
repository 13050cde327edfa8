instruction: Put all the fruits in the sink.
objects: {pineapple: counter, starfruit: counter, duck: counter}
expect:
  objects: {pineapple: sink, starfruit: sink, duck: counter}
  fixtures: {faucet: off}
