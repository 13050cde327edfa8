# What differs from config/train/default.yaml.
steps: 3000
samplings: 2
field:
  points: 1792  # three pieces of furniture have many edges
  patch_share: 0.35
augmentation: {turn_degrees: 20, free_turn_degrees: 20}
