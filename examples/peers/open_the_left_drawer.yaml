instruction: open the left drawer
skill: true
objects: {blue_bowl: counter, pineapple: counter, pan: counter}
expect: {fixtures: {left_drawer: open, right_drawer: closed}}
