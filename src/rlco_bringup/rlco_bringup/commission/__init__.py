"""The first-day check on a hung-up robot. Each step is a generator that yields once a command period."""
