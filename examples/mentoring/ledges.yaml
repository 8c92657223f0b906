# More ledges and deeper descents. Blows cost more, as do rearing and swinging round when a foot catches a riser.
iterations: 1190
envs: 2048
ppo: {minibatches: 16, target_kl: [0.01, 0.0001]}
losses: {imitation: 2}
task:
  terrain: {ledges: {columns: 7}, stairs_down: {columns: 8, hardest: 0.44}}
  rewards: {angular_tracking: 2.5}
  costs: {blow: 2300, rearing: 700}
