"""Files loose ends on a tracker, and takes in the replies."""
