# Laid over the `cpu` preset: wider networks for a run of some hours.
iterations: 6000
envs: 4096
checkpoint_every: 100
network:
  history_encoder: [192]
  fusion: [192]
  reward_critic: [192, 96]
  cost_critic: [64, 32]
ppo:
  minibatches: 16
