instruction: turn on the faucet
skill: true
objects: {milk: counter, pan: counter, starfruit: counter}
fixtures: {faucet: off}
distractors: 1
expect: {fixtures: {faucet: on}}
---
instruction: turn off the faucet
skill: true
objects: {red_bowl: counter, milk: counter, starfruit: counter}
fixtures: {faucet: on}
distractors: 2
expect: {fixtures: {faucet: off}}
