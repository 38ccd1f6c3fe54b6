"""`python -m ascend_softsync`."""

from ascend_softsync.cli import main

raise SystemExit(main())
