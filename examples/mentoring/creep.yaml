# Slow commands on ordinary steps, where a student of high ones stalls with its hind feet against the last riser.
iterations: 1900
ppo: {target_kl: [0.012, 0.0002], entropy_weight: [0.001, 0]}
task:
  terrain: {flat_columns: 12, stairs_down: {columns: 7}, short_flights: {columns: 8}, promote_past: 0.99}
  commands: {straight_speed: [0.15, 1.1]}
