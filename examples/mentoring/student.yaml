# For the run with --mentors. Its own samples go to obstacles and kicks, and it can afford dear blows and falls.
iterations: 1400
ppo:
  target_kl: [0.014, 0.0001]
  entropy_weight: [0.004, 0]
losses: {imitation: 2.5}
task:
  terrain:
    flat_columns: 11
    stairs_up: {columns: 8}
    ledges: {columns: 4}
  commands: {slow_share: 0.2, cruise_share: 0.3, straight_share: 0.8}
  randomisation: {kick_speed: 7.5, kick_interval: 4}
  rewards:
    angular_tracking: 1
    fine_angular_tracking: 2.2
    height: -30
    height_target: 0.43
    nose_up: 0.1
    hip_offset: -0.5
    pace: 7
    obstacle_headway: 11
  costs: {blow: 900, fall: 1200, joint_range: 50}
