# The mentor up to 1.4 m/s: exact, smooth and frugal. The heavy terms for posture keep economy from narrowing its
# stance, dragging its feet or straightening its knees.
iterations: 3500
envs: 1024
levelling: 0.9
ppo:
  minibatches: 8
  target_kl: [0.022, 0.0002]
  entropy_weight: [0.008, 0]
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
  randomisation: {kick_speed: 1.5, kick_interval: 10}
  rewards:
    angular_tracking: 1
    fine_angular_tracking: 2.2
    relative_tracking: 7
    pace: 21
    air_time: 0
    torque_chatter: -0.12
    transport: -0.17
    height: -4000
    orientation: -200
    nose_up: 0.07
    scuffing: -1
    narrow_stance: -25
    least_stance_width: 0.16
    short_reach: -60
    least_front_reach: 0.215
  costs: {joint_range: 70}
