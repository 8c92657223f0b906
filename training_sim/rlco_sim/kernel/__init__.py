"""The fused simulator: plain Python over `lanes.Lane`, compiled for the CPU and for CUDA. See docs/simulator.md."""
