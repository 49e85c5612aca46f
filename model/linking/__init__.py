"""Concept linking: which dictionary or annotated concept a span stands for."""

from model.linking.linker import Linker

__all__ = ["Linker"]
