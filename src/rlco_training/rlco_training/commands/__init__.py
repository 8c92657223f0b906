"""One module per `rlco` subcommand."""
