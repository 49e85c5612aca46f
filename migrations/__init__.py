"""The database migrations, oldest first in `versions`."""
