# The recipe as section 4 of the paper gives it. The paper names no number of steps, and no
# strengths for its two augmentations.
steps: 12000
batch_size: 16
optimizer: adam
learning_rate: 0.0003
samplings: 3
field: {patch_share: 0.45}

policy:
  use_votes: false
  rotation: euler
  # The paper's is CLIP's. Name one with safetensors weights, and give its `text_channels`.
  text_encoder: google/siglip-base-patch16-224

augmentation:
  color_dropout: 0.2
  shift: 0.03
  turn: false
  hand_jitter: false
  decoys: 0
  color_jitter: 0
  patch_dropout: 0
