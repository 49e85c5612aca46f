"""How Curaloop starts its own child processes."""

from backend.cli import main

main()
