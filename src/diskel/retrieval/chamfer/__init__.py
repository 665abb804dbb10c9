"""Chamfer matching of edge images."""
