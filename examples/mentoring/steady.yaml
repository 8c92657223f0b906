# Takes the rearing out of the student, with more of its samples on ordinary stairs.
iterations: 1500
envs: 1024
checkpoint_every: 100
ppo: {target_kl: [0.01, 0.0002], entropy_weight: [0.001, 0]}
task:
  terrain: {stairs_up: {columns: 10}, graduate_bias: 1.0}
  commands: {straight_speed: [0.35, 1.1]}
  costs: {fall: 3000, rearing: 400}
