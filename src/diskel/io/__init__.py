"""Pictures, tables, video, saved files and safe outputs: one way to read and write each."""
