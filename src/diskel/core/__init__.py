"""The small things that every part uses."""
