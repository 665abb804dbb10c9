"""Generated pictures of hands and of other things, from which the networks that find hands learn."""
