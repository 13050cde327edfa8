# What `teach` changes in default.yaml. The network's shape comes from the current checkpoint.
steps: 1200
learning_rate: 0.0004
new_share: 0.25   # of each batch; the rest replays the old skills
