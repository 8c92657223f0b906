# The RLCO paper's printed values, and none of our additions. docs/papers.md lists each departure and its reason.
symmetry: none
levelling: 0
ppo:
  full_cost_at: 600
  target_kl: [0, 0]
  entropy_weight: [0.01, 0.01]
losses:
  redundancy: 1.0
  temporal: 1.0
  privileged: 0.01
  contrastive_clip: 0.1
  sensitivity: 0
task:
  end_at_tile_edge: false
  cut_at_surprises: false
  control: {kp: 30, kd: 0.75, action_scale: 0.25, action_clip: 12, action_filter: 0.8}
  terrain:
    flat_columns: 6
    stairs_up: {hardest: 0.23}
    stairs_down: {hardest: 0.23}
    slope_up: {columns: 2, hardest: 25}
    slope_down: {hardest: 25}
    ledges: {columns: 0}
    graduate_bias: 1
    demote_for_blows: false
  commands: {sprint_share: 0.25, straight_share: 0, cruise_share: 0, centred_share: 0, top_speed: 2, raise_above: 0.75, raise_step: 0.001}
  randomisation:
    friction: [0.2, 3.1]
    restitution: [0.1, 1.0]
    payload: [-1, 3]
    centre_of_mass: [-0.1, 0.2]
    strength: [0.5, 1.2]
    kp: [0.5, 1.6]
    kd: [0.5, 1.6]
    latency: 0.02
    slope_grip: 0
    foot_patch: 0
    compliance: 0
    gyro_bias: 0
    imu_tilt: 0
    encoder_offset: 0
    kick_speed: 0
  costs: {joint_range: 2, blow: 0, leg_crossing: 0, fall: 0}
  rewards:
    linear_tracking: 1.0
    vertical_speed: -1.3
    orientation: -0.2
    height: -1.0
    air_time: 1.0
    air_time_target: 0.25
    height_target: 0.3
    nose_up: 0
    waiver: 0
    first_polish: 1
    fine_linear_tracking: 0
    fine_angular_tracking: 0
    relative_tracking: 0
    broad_linear_tracking: 0
    headway: 0
    obstacle_headway: 0
    leg_contact: 0
    hip_offset: 0
    joint_offset: 0
    fidgeting: 0
    foot_slip: 0
    long_swing: 0
    long_stance: 0
    joint_acceleration: 0
    action_jerk: 0
    torque_chatter: 0
    transport: 0
