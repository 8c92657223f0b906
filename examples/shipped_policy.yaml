# Laid over the `cpu` preset: wider networks and `default`'s weights for a longer run, as two ranks under torchrun.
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
  rewards:
    economical_at: 2700
    first_polish: 0.02
    short_reach: 0
    least_front_reach: 0.22
    orientation: -4
    height: -20
  costs: {blow: 180}
