# Fine-tunes the student down stairs under load, where it otherwise tumbles.
iterations: 130
ppo:
  target_kl: [0.02, 0.0005]
  entropy_weight: [0, 0]
task:
  terrain:
    flat_columns: 9
    stairs_up: {columns: 6}
    stairs_down: {columns: 12, hardest: 0.42}
    ledges: {columns: 3}
    graduate_bias: 1.0
  randomisation: {payload: [0.5, 5.5], strength: [0.75, 1.02], latency: 0.037, friction: [0.3, 1.2]}
  rewards: {linear_tracking: 4}
