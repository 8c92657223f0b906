"""Starting and stopping the nodes together."""
