"""Signs in to a server without a local browser: the owner opens a link and pastes the redirect."""

from collections.abc import Callable

import anyio
from mcp.client.oauth import FileOAuthStore, OAuthApp, OAuthError, UserAuth

from draftd.errors import SetupError
from draftd.providers.mcp.endpoints import Web

_REDIRECT = "http://127.0.0.1:8765/{issuer_hash}/callback"  # nothing listens there
_OWNER = "owner"


def oauth_for(web: Web) -> UserAuth:
    assert web.sign_ins
    store = FileOAuthStore(web.sign_ins, encryption_key=None)
    return OAuthApp("draftd", store=store, redirect_uri=_REDIRECT).auth(web.url, user_id=_OWNER)


def sign_in(web: Web, visit: Callable[[str], str]) -> None:
    """Run the OAuth flow. `visit` is given the link, and returns the address that it led to."""
    auth = oauth_for(web)
    try:
        request = anyio.run(lambda: auth.start_authorization(session_id=_OWNER))
        landed_on = visit(request.url).strip("'\" ")
        anyio.run(lambda: auth.finish_authorization(landed_on, session_id=_OWNER))
    except OAuthError as error:
        raise SetupError(
            f"The sign-in failed ({error.reason})",
            remedy="check the server's url, then try again and paste the whole address",
        ) from None
