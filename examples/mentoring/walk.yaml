# The mentor up to 1.4 m/s: exact, smooth and frugal, and tall enough to meet a riser with its feet.
iterations: 1500
envs: 1024
levelling: 0.9
ppo:
  minibatches: 8
  target_kl: [0.025, 0.0002]
  entropy_weight: [0.008, 0]
task:
  terrain:
    rough: {hardest: 0.06}
    slope_up: {columns: 0}
    slope_down: {columns: 0}
    stairs_up: {columns: 0}
    stairs_down: {columns: 0}
    ledges: {columns: 0}
    boxes: {columns: 0}
  commands: {top_speed: 1.4, sprint_share: 0.12, slow_share: 0.2, cruise_share: 0.45, centred_share: 0.2}
  randomisation: {kick_speed: 1.5, kick_interval: 10}
  rewards:
    angular_tracking: 1
    fine_angular_tracking: 2.2
    height: -30
    height_target: 0.43
    nose_up: 0.1
    hip_offset: -1.5
    scuffing: -0.5
    torque_chatter: -0.065
    pace: 8
    obstacle_headway: 10
  costs: {joint_range: 35}
