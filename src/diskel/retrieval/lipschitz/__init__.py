"""Lipschitz embeddings of any distance, and the choice of their references."""
