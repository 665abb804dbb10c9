"""Aligning two closed outlines whose points have been reduced to bytes."""
