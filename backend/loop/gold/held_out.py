"""Which texts are kept from training, so that models can be tested on them."""

HELD_OUT_PERCENT = 15


def percentile(hash_of_text: str) -> int:
    """A text's fixed place among all texts, from 0 to 99."""
    return int(hash_of_text[:8], 16) % 100


def is_held_out(hash_of_text: str) -> bool:
    """Whether a text is kept for the gate and never trained on."""
    return percentile(hash_of_text) < HELD_OUT_PERCENT
