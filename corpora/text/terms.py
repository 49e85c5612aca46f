"""The former name of `term_keys`."""

from corpora.text.term_keys import *  # noqa: F403
