# What differs from config/train/default.yaml.
steps: 4000
samplings: 2
field:
  points: 1792  # three pieces of furniture have many edges
  patch_share: 0.35
augmentation: {turn_degrees: 25, free_turn_degrees: 25, turn_under_hand: true}
