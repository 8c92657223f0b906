# Fine-tunes a checkpoint of shipped_policy_polish.yaml: softer gains, dearer effort, and pay for keeping pace.
# The other files here are laid over the result.
iterations: 1800
ppo:
  target_kl: [0.008, 0.0003]
task:
  control: {kp: 18}
  terrain:
    flat_columns: 12
    slope_up: {columns: 2}
    graduate_bias: 1.5
  commands: {centred_share: 0.15, cruise_share: 0.35, heading_share: 0.2}
  rewards:
    fine_linear_tracking: 3
    relative_tracking: 5.5
    broad_linear_tracking: 2
    pace: 10
    obstacle_headway: 13
    torque_chatter: -0.034
    transport: -0.056
  costs: {blow: 450, fall: 150}
