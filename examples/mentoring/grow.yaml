# Grows a policy file to 16 frames and wider layers.
iterations: 850
window: 15
network: {history_encoder: [256], fusion: [256], actor: [192, 96], cost_critic: [128, 64]}
ppo: {minibatches: 8, target_kl: [0.01, 0.01]}
