"""Finding templates in pictures by their directed edges. Shapes and hands share the edges, maps and fitting."""
