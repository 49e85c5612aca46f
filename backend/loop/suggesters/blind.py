"""Which tasks are served with no suggestions, so that some of the gold owes nothing to the model."""

# The multiples of this number spread evenly, so any run of task ids holds close to its share.
_GOLDEN = 0x9E3779B97F4A7C15


def is_blind(task_id: int, percent: float) -> bool:
    """The same for every curator of a task. A task that is blind stays so when the share is raised."""
    return task_id > 0 and task_id * _GOLDEN % 2**64 < percent / 100 * 2**64
