# The shipped checkpoint cannot do this: run `teach click --scripted` first.
instruction: Turn on the stove.
objects: {pineapple: counter, duck: counter, milk: counter}
expect: {fixtures: {stove: on, faucet: off}}
---
instruction: Turn on the stove.
objects: {pan: stove, starfruit: counter, red_bowl: counter}
fixtures: {faucet: on, left_drawer: open}
expect: {fixtures: {stove: on, faucet: on}, objects: {pan: stove}}
