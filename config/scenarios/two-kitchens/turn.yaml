instruction: turn on the faucet
skill: true
objects: {blue_bowl: counter, pineapple: counter, duck: counter, starfruit: counter}
fixtures: {faucet: off}
expect: {fixtures: {faucet: on}}
---
instruction: turn on the faucet
skill: true
kitchen: second
objects: {blue_bowl: counter, pineapple: counter, duck: counter, starfruit: counter}
fixtures: {faucet: off}
expect: {fixtures: {faucet: on}}
---
instruction: turn off the faucet
skill: true
objects: {pineapple: counter, milk: counter, duck: counter, pan: counter}
fixtures: {faucet: on}
expect: {fixtures: {faucet: off}}
---
instruction: turn off the faucet
skill: true
kitchen: second
objects: {pineapple: counter, milk: counter, duck: counter, pan: counter}
fixtures: {faucet: on}
expect: {fixtures: {faucet: off}}
