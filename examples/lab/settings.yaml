# What differs from config/lmm3dp.yaml.
workspace: {low: [-0.58, -0.88, -0.03], high: [0.85, 0.85, 0.45]}
fixed_geometry:
  - {low: [-1, -1, -1], high: [1, 1, 0]}  # the worktop
motion: {contact_speed: 0.07}
