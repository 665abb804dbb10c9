"""What a kind of thing usually looks like, and how far a shape departs from that."""
