"""The Go2 in simulation: its model, the ground, and two physics back ends."""
