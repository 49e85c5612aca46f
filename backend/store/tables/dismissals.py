"""The table of audit findings that the lead has called false alarms."""

from sqlalchemy.orm import Mapped, mapped_column

from backend.store.tables.base import Base, Big, Created, Owner


class DismissalRow(Base):
    __tablename__ = "dismissals"

    project_id: Mapped[Owner] = mapped_column(primary_key=True)
    task_id: Mapped[Big] = mapped_column(primary_key=True)
    # A digest of the place and of what was marked there.
    place: Mapped[str] = mapped_column(primary_key=True)
    made_at: Mapped[Created]
