"""`python -m vidmap`."""

from vidmap.cli import main

main()
