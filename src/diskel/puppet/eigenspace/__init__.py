"""The two parts of the Luxomatic paper, which work on any images: eigenimages, and maps from their coefficients."""
