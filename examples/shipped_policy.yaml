# Laid over the `cpu` preset: wider networks for a longer run, as two ranks under torchrun.
iterations: 3500
envs: 2048
checkpoint_every: 200
network:
  history_encoder: [192]
  fusion: [192]
  reward_critic: [192, 96]
  cost_critic: [64, 32]
ppo:
  minibatches: 16
task:
  commands: {raise_step: 0.0007}
  rewards: {economical_at: 2700}
