"""From queries to the probabilities of their classes. Start at `predictor`."""
