"""The walking task: what the robots face, see and are paid for. It never branches on data, so it compiles whole."""
