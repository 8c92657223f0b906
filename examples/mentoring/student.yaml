# For the run with --mentors. Its own samples go to obstacles and kicks, and it can afford dear blows and falls.
iterations: 3000
ppo:
  critic_rate: 0.004
  target_kl: [0.014, 0.0002]
  entropy_weight: [0.001, 0]
losses: {imitation: 1.5}
task:
  terrain:
    flat_columns: 11
    slope_up: {columns: 3, hardest: 45}
    stairs_up: {columns: 7}
    stairs_down: {columns: 10, hardest: 0.45}
    ledges: {columns: 4}
    graduate_bias: 1.2
  commands:
    slow_share: 0.2
    cruise_share: 0.3
    sprint_share: 0.25
    heading_share: 0.1
    straight_share: 0.8
    straight_speed: [0.45, 1.1]
  randomisation:
    friction: [0.3, 1.6]
    payload: [-1, 5.5]
    strength: [0.75, 1.08]
    latency: 0.035
    kick_speed: 7.2
    kick_interval: 4
  rewards:
    linear_tracking: 4
    angular_tracking: 1
    fine_angular_tracking: 2.2
    pace: 16
    obstacle_headway: 18
    air_time: 2
    height: -60
    height_target: 0.395
    standing_crouch: 0.04
    nose_up: 0.1
    scuffing: -0.5
    narrow_stance: -10
    short_reach: -25
  costs: {blow: 1700, fall: 1800, joint_range: 50}
