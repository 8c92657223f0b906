# The default recipe, sized for a few CPU cores: small networks, a coarse scan, and fresh samples in place of epochs.
iterations: 3000
envs: 1024
checkpoint_every: 250
network:
  history_encoder: [128]
  estimator: [64]
  fusion: [128]
  actor: [128, 64]
  reward_critic: [128, 64]
  cost_critic: [32, 32]
  privileged_encoder: [32]
  terrain_encoder: [32]
  teacher_latent: 8
  projector: [32, 32]
ppo:
  optimiser: muon
  critic_rate: 0.001
  epochs: 1
  minibatches: 8
losses:
  share: 0.125
task:
  observation:
    scan_points: [13, 3]
    scan_spacing: [0.1, 0.16]
  rewards:
    # A short run has little time to learn the rarer commands before its learning rate falls.
    first_polish: 0.75
    # Left to chance, some seeds draw their front feet in, and meet risers with the head.
    short_reach: -200
    least_front_reach: 0.27
    orientation: -12
    height: -40
  costs: {blow: 300}
