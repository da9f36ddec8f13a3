"""Which pages a run visits, in what order, and which it forgets."""
