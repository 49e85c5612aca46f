"""The HTTP side: Label Studio's protocol and the dashboard."""

from backend.web.app import create_app

__all__ = ["create_app"]
