# What `teach` changes in default.yaml for a skill with weights of its own. They begin as the
# checkpoint's. No old skill is at stake, so the rate is higher than in teach.yaml.
steps: 400
learning_rate: 0.0012
push_overshoot: 0  # a stroke begins where the hand touched down
