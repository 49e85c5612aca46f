"""PubMed, as this installation is set to reach it."""

from backend.settings import Settings
from corpora.pubmed.eutils import Service


def ncbi(settings: Settings) -> Service:
    key = settings.ncbi_api_key.get_secret_value().strip() if settings.ncbi_api_key else None
    return Service(settings.eutils_url, key, settings.ncbi_email)
