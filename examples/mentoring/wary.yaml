# Fine-tunes the student under heavy loads and with little imitation, so that it slows enough not to trip on a riser.
iterations: 140
ppo:
  target_kl: [0.025, 0.0005]
  entropy_weight: [0, 0]
losses: {imitation: 0.35}
task:
  terrain:
    flat_columns: 7
    stairs_up: {columns: 12}
    stairs_down: {columns: 2}
    ledges: {columns: 6}
    graduate_bias: 0.6
  commands: {straight_share: 0.9, straight_speed: [0.55, 1.1]}
  randomisation: {payload: [0.5, 5.5], strength: [0.75, 1.02], latency: 0.035, friction: [0.35, 1.4]}
  rewards: {pace: 2, obstacle_headway: 8}
  costs: {blow: 1800}
