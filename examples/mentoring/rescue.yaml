# A rescuer: all of its samples go to hard kicks on flat ground. Its mentor keeps its gait that of the student.
iterations: 1300
envs: 1024
ppo: {minibatches: 8, target_kl: [0.016, 0.0005], entropy_weight: [0.006, 0]}
task:
  terrain:
    rough: {columns: 0}
    slope_up: {columns: 0}
    slope_down: {columns: 0}
    stairs_up: {columns: 0}
    stairs_down: {columns: 0}
    ledges: {columns: 0}
    boxes: {columns: 0}
  commands: {top_speed: 1.4, sprint_share: 0.05}
  randomisation: {kick_speed: 8, kick_interval: 2}
  costs: {rearing: 0}
