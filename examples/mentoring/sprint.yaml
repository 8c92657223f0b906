# The mentor above 1.4 m/s. It explores widely, to find a faster gait.
iterations: 1500
envs: 1024
ppo:
  minibatches: 8
  target_kl: [0.025, 0.0003]
  entropy_weight: [0.018, 0]
task:
  terrain:
    rough: {columns: 0}
    slope_up: {columns: 0}
    slope_down: {columns: 0}
    stairs_up: {columns: 0}
    stairs_down: {columns: 0}
    ledges: {columns: 0}
    boxes: {columns: 0}
  commands: {top_speed: 5.2, sprint_share: 1, slow_share: 0, standing_share: 0, turning_share: 0}
  randomisation: {kick_speed: 2.5, kick_interval: 10}
  rewards: {angular_tracking: 1, fine_angular_tracking: 1, broad_linear_tracking: 4, pace: 20}
  costs: {joint_range: 40, fall: 300}
