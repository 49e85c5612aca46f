"""The work behind the curator's page: whose it is, opening a task, help while it is worked on, and saving it."""
