"""Run one command on several sites, each in a process of its own."""
