instruction: Put all the fruits in the sink.
objects: {pineapple: counter, duck: counter}
disturbances:
  - {after_skill: 1, objects: {starfruit: counter}}
expect:
  objects: {pineapple: sink, starfruit: sink, duck: counter}
