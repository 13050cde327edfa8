instruction: Place the pineapple in the sink.
plan_only: true
objects: {pineapple: counter, starfruit: counter, milk: counter}
expect:
  objects: {pineapple: sink, starfruit: counter, milk: counter}
  fixtures: {faucet: off}
