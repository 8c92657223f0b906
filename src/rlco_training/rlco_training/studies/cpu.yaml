# Laid over the `cpu` preset for every arm of a study, so that even the plain baseline walks within a minute or two:
# the paper's stiffer control, lower obstacles, no kicks, and a reward that does not change during the run.
envs: 512
levelling: 0
ppo:
  optimiser: adam
  critic_rate: 0
  epochs: 2
  minibatches: 4
  full_cost_at: 600
  target_kl: [0.02, 0.02]
  entropy_weight: [0.004, 0.004]
losses:
  redundancy: 0.01
  temporal: 0.01
  privileged: 0.01
  sensitivity: 0
task:
  cut_at_surprises: false
  control: {kp: 30, kd: 0.75, action_scale: 0.25, action_filter: 0.8}
  terrain:
    flat_columns: 6
    demote_for_blows: false
    stairs_up: {hardest: 0.2}
    stairs_down: {hardest: 0.2}
    slope_up: {columns: 2}
    ledges: {columns: 2, hardest: 0.2}
  randomisation: {kick_speed: 0, slope_grip: 0, strength: [0.8, 1.1]}
  commands:
    top_speed: 1.5
    raise_step: 0.001
    heading_share: 0.6
    turning_share: 0.06
    slow_share: 0.15
    sprint_share: 0.35
    centred_share: 0
    cruise_share: 0
  costs: {joint_range: 2, blow: 40, leg_crossing: 3, fall: 0}
  rewards:
    linear_tracking: 1
    vertical_speed: -1.3
    orientation: -1.5
    nose_up: 0
    short_reach: 0
    hip_offset: -0.4
    air_time: 1
    air_time_target: 0.25
    height: -10
    height_target: 0.32
    waiver: 0.75
    broad_linear_tracking: 0.4
    torque_chatter: 0
    transport: 0
    first_polish: 0
    polished_at: 10000000
