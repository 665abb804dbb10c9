"""Learning a model from labelled examples. Start at `train`."""
