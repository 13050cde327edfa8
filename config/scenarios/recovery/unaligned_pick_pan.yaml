instruction: Pick up the pan.
objects: {pineapple: counter, duck: counter, blue_bowl: counter}
expect: {max_skills: 0, outcome: missing}
