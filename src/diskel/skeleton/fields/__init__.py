"""The screened Poisson equation on a grid, and the ways through its solution."""
