# Fine-tunes a checkpoint of shipped_policy.yaml for economy, with a dearer blow so that the head stays high.
iterations: 1000
checkpoint_every: 100
ppo:
  target_kl: [0.008, 0.0003]
  entropy_weight: [0.002, 0]
task:
  rewards: {transport: -0.044, torque_chatter: -0.022}
  costs: {blow: 260}
