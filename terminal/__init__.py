"""What the `kinesic` and `evals` commands share: the dispatcher, and the common options."""
