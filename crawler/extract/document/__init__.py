"""The page that is being read: its tree, its markers and the limits on reading it."""
