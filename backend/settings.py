"""The installation's settings, each a `CURALOOP_*` variable."""

from pathlib import Path
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from corpora.errors import UserError

PREFIX = "CURALOOP_"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    home: Path = Path("~/.curaloop")
    database_url: SecretStr | None = None
    model_store: str | None = None
    s3_endpoint: str | None = None
    s3_access_key: str | None = None
    s3_secret_key: SecretStr | None = None
    label_studio_url: str = "http://localhost:8080"
    label_studio_browser_url: str | None = None
    label_studio_token: SecretStr | None = None
    label_studio_timeout: float = Field(120, gt=0, le=1e6)
    public_url: str = "http://127.0.0.1:9090"
    browser_url: str | None = None
    auth_user: str | None = None
    auth_password: SecretStr | None = None
    allow_open_access: bool = False
    eutils_url: str = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils"
    ncbi_api_key: SecretStr | None = None
    ncbi_email: str | None = None
    device: str | None = None
    sync_minutes: float = Field(10, gt=0, le=1e6)
    models_in_memory: int = Field(4, ge=1)
    models_kept: int = Field(5, ge=2)
    max_request_mb: int = Field(256, ge=1)
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "INFO"

    @classmethod
    def read(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            first = error.errors()[0]
            name = "".join(f"{PREFIX}{part}: ".upper() for part in first["loc"])
            raise UserError(name + first["msg"].removeprefix("Value error, ")) from None

    def environment(self) -> dict[str, str]:
        """The variables that give a child process these settings."""
        return {
            PREFIX + name.upper(): value.get_secret_value() if isinstance(value, SecretStr) else str(value)
            for name, value in self
            if value is not None
        }

    @property
    def credentials(self) -> tuple[str, str] | None:
        if self.auth_user is None or self.auth_password is None:
            return None
        return self.auth_user, self.auth_password.get_secret_value()

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().absolute()

    @field_validator("model_store")
    @classmethod
    def _folder_or_bucket(cls, location: str | None) -> str | None:
        if location is None:
            return None
        scheme, _, path = location.strip().rpartition("://")
        if scheme.lower() == "s3" and path.strip("/"):
            return f"s3://{path.strip('/')}"
        if scheme.lower() not in ("", "file"):
            raise ValueError("expected a folder or s3://BUCKET/PATH")
        return str(Path(path).expanduser().absolute())

    @field_validator(
        "label_studio_url",
        "label_studio_browser_url",
        "public_url",
        "browser_url",
        "s3_endpoint",
        "eutils_url",
    )
    @classmethod
    def _address(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("the address must start with http:// or https:// and name a host")
        # Addresses appear in messages and logs.
        if parts.password is not None:
            raise ValueError("the address must not hold a password")
        return parts.geturl().rstrip("/")

    @field_validator("log_level", mode="before")
    @classmethod
    def _any_case(cls, level: str) -> str:
        return level.strip().upper()

    @model_validator(mode="after")
    def _both_credentials(self) -> Self:
        if (self.auth_user is None) != (self.auth_password is None):
            raise ValueError(f"Set both {PREFIX}AUTH_USER and {PREFIX}AUTH_PASSWORD, or neither.")
        return self
