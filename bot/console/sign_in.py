"""Reads the OpenID Connect settings from the environment, and checks a signed-in person's claims."""

import os
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from agent_core import HOUR, ConfigError, Refused

LOOPBACK = ("127.0.0.1", "localhost", "::1")
VARIABLES = tuple(
    f"OIDC_{name}"
    for name in ("ISSUER", "CLIENT_ID", "CLIENT_SECRET", "REDIRECT_URI", "COOKIE_SECRET", "EMAIL_DOMAINS")
)
_CALLBACK = "/oauth2callback"
_SHORTEST_SECRET = 32
_SESSION_SECONDS = 12 * HOUR  # Streamlit's cookie would outlast a closed account by 30 days


@dataclass(frozen=True)
class SignIn:
    """The OpenID Connect provider's settings."""

    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    redirect_uri: str
    cookie_secret: str = field(repr=False)
    domains: frozenset[str]
    """The organisation's own. A public provider signs in anyone, so the others count as guests."""

    @property
    def origin(self) -> str:
        """The console's address in a browser."""
        return self.redirect_uri.removesuffix(_CALLBACK)

    @property
    def streamlit_section(self) -> dict[str, str]:
        return {
            "server_metadata_url": f"{self.issuer.rstrip('/')}/.well-known/openid-configuration",
            "client_id": self.client_id,
            "client_secret": self.client_secret,
            "redirect_uri": self.redirect_uri,
            "cookie_secret": self.cookie_secret,
        }


def read_sign_in(host: str) -> SignIn | None:
    """Returns the sign-in settings. Raises `ConfigError` if they are incomplete or invalid.

    Returns None only on loopback with none set, where whoever connects is the operator.
    """
    values = {name: os.environ.get(name, "").strip() for name in VARIABLES}
    if host in LOOPBACK and not any(values.values()):
        return None
    if missing := [name for name, value in values.items() if not value]:
        why = "Sign-in is partly set up" if host in LOOPBACK else f"On {host} the console needs OIDC sign-in"
        raise ConfigError(f"{why}. Set {', '.join(missing)}: docs/console.md explains each.")
    issuer, client_id, client_secret, redirect_uri, cookie_secret, domains = values.values()
    for name, url in (("OIDC_ISSUER", issuer), ("OIDC_REDIRECT_URI", redirect_uri)):
        if not url.startswith(("https://", "http://127.0.0.1:", "http://localhost:")):
            raise ConfigError(f"{name} must start with https://.")
    if urlsplit(redirect_uri).path != _CALLBACK or not redirect_uri.endswith(_CALLBACK):
        raise ConfigError(f"OIDC_REDIRECT_URI must be https://YOUR-HOST{_CALLBACK}.")
    if len(cookie_secret) < _SHORTEST_SECRET:
        raise ConfigError(f"OIDC_COOKIE_SECRET needs at least {_SHORTEST_SECRET} random characters.")
    own = frozenset(domain.strip(" @").lower() for domain in domains.split(","))
    return SignIn(issuer, client_id, client_secret, redirect_uri, cookie_secret, own)


def is_current(claims: Mapping[str, Any]) -> bool:
    """Whether the person is signed in, and did so recently enough."""
    return bool(claims.get("is_logged_in") and time.time() - claims.get("iat", 0) < _SESSION_SECONDS)


def verified_email(claims: Mapping[str, Any]) -> str:
    """Returns the e-mail address in the claims. Raises `Refused` unless the provider has verified it."""
    # Entra ID has no `email_verified`, and says `xms_edov` instead.
    is_verified = any(claims.get(name) in (True, "true") for name in ("email_verified", "xms_edov"))
    if not (is_verified and claims.get("email")):
        raise Refused("Your sign-in has no verified e-mail address, so the console can't tell who you are.")
    return str(claims["email"])
