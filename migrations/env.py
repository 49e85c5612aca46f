"""Alembic's entry point. The store hands it a connection that is already locked and in a transaction."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], transactional_ddl=True)
context.run_migrations()
