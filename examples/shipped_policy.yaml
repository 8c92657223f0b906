# Laid over the `cpu` preset: wider networks for a run of an hour or more.
iterations: 3600
envs: 2048
checkpoint_every: 100
network:
  history_encoder: [192]
  fusion: [192]
  reward_critic: [192, 96]
  cost_critic: [64, 32]
ppo:
  minibatches: 12
