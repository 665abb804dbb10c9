"""What each format of outlines and annotations means. A library is imported only when its format is met."""
