# Wins back the highest stairs, on which creep.yaml leaves the student hesitant.
iterations: 550
envs: 1024
ppo: {minibatches: 8, target_kl: [0.012, 0.003], entropy_weight: [0.002, 0.001]}
task:
  terrain:
    flat_columns: 9
    stairs_up: {columns: 12}
    stairs_down: {columns: 4}
    ledges: {columns: 8}
    short_flights: {columns: 5}
    graduate_bias: 2.5
  rewards: {obstacle_headway: 24}
