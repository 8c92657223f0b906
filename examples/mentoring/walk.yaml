# The mentor up to 1.4 m/s: exact, smooth and frugal. The heavy terms for posture keep economy from narrowing its
# stance, dragging its feet or straightening its knees, and the raised nose carries its head over a 30 cm ledge.
iterations: 3500
envs: 1024
levelling: 0.9
ppo:
  minibatches: 8
  critic_rate: 0.004
  target_kl: [0.016, 0.0002]
  entropy_weight: [0.006, 0]
task:
  terrain:
    rough: {columns: 0}
    slope_up: {columns: 0}
    slope_down: {columns: 0}
    stairs_up: {columns: 0}
    stairs_down: {columns: 0}
    ledges: {columns: 0}
    boxes: {columns: 0}
  commands: {top_speed: 1.4, sprint_share: 0.12, slow_share: 0.2, cruise_share: 0.45, centred_share: 0.2}
  randomisation:
    friction: [0.3, 1.6]
    payload: [-1, 5.5]
    strength: [0.75, 1.08]
    latency: 0.033
    kick_speed: 1.5
    kick_interval: 10
  rewards:
    linear_tracking: 8
    angular_tracking: 1
    fine_angular_tracking: 2.2
    relative_tracking: 7
    pace: 27
    air_time: 0
    fidgeting: -2
    torque_chatter: -0.19
    transport: -0.21
    height: -4000
    height_target: 0.395
    standing_crouch: 0.04
    orientation: -800
    nose_up: 0.1
    scuffing: -1
    narrow_stance: -25
    short_reach: -60
    least_front_reach: 0.215
  costs: {joint_range: 60}
