"""The one way to call another server: only allowed hosts, no redirects, and no secret in any message."""

import json
import time
from collections.abc import Collection
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from engine.errors import BadInput
from engine.outside.scores import ModelFailed

# It is imported where it is used: most web processes never call another server.
if TYPE_CHECKING:
    import httpx

TIMEOUT = 30.0
ATTEMPTS = 5
FIRST_WAIT = 0.5
LONGEST_WAIT = 120.0
MOST_BYTES = 8 << 20
RETRIED = {408, 425, 429, 500, 502, 503, 504}
LOOPBACK = ("localhost", "127.0.0.1", "::1")


def shown(url: str) -> str:
    """The address without its password or query, where keys are often put."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def check_address(url: str, allowed: Collection[str] | None) -> httpx.URL:
    """`allowed` holds hosts, each with a port or without. None allows whichever host `url` names."""
    import httpx

    try:
        # The client's own parser, so that the host checked is the host called.
        parsed = httpx.URL(url)
        valid = parsed.scheme in ("http", "https") and parsed.host and urlsplit(url).port != 0
    except httpx.InvalidURL, ValueError:
        valid = False
    if not valid:
        raise BadInput("That is not a web address. Give one such as https://models.example.com/score.")
    host = f"[{parsed.host}]" if ":" in parsed.host else parsed.host
    port = parsed.port or (443 if parsed.scheme == "https" else 80)
    if allowed is not None and not {host, f"{host}:{port}"} & {entry.lower() for entry in allowed}:
        raise BadInput(
            f"{host}:{port} is not a host that Evenhand may call. Whoever runs this server can add it to "
            "EVENHAND_MODEL_HOSTS."
        )
    return parsed


def check_secret(secret: str) -> None:
    if not (secret.isascii() and secret.isprintable()):
        raise BadInput("The token has a line break, or a character that a header cannot carry.")


class _TryAgain(Exception):
    def __init__(self, cause: str, wait: float = 0) -> None:
        super().__init__(cause)
        self.wait = wait


class Caller:
    """Posts JSON to one address. `secret` is sent as a bearer token."""

    def __init__(
        self, url: str, *, allowed: Collection[str] | None, secret: str = "", timeout: float = TIMEOUT
    ) -> None:
        import httpx

        self._url = check_address(url, allowed)
        check_secret(secret := secret.strip())
        if secret and self._url.userinfo:
            raise BadInput("Give a token, or a user and password in the address. Only one can be sent.")
        self.name, self._timeout = shown(url), timeout
        self._client = httpx.Client(
            headers={"Authorization": f"Bearer {secret}"} if secret else {},
            timeout=timeout,
            follow_redirects=False,
            # A proxy cannot reach this machine's own ports.
            trust_env=self._url.host not in LOOPBACK,
        )

    def __enter__(self) -> Caller:
        return self

    def __exit__(self, *error: object) -> None:
        self._client.close()

    def post(self, body: object) -> Any:
        for attempt in range(ATTEMPTS):
            try:
                return self._once(body)
            except _TryAgain as failure:
                cause, wait = str(failure), max(failure.wait, FIRST_WAIT * 2**attempt)
            if wait > LONGEST_WAIT:
                raise ModelFailed(f"{self.name} {cause}, and asked for a wait of {wait:,.0f} seconds.")
            if attempt + 1 < ATTEMPTS:
                time.sleep(wait)
        raise ModelFailed(f"{self.name} {cause}, on the last of {ATTEMPTS} tries.")

    def _once(self, body: object) -> Any:
        import httpx

        deadline, content = time.monotonic() + self._timeout, bytearray()
        try:
            with self._client.stream("POST", self._url, json=body) as response:
                self._check_status(response)
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > MOST_BYTES:
                        raise ModelFailed(f"{self.name} sent a reply of more than {MOST_BYTES >> 20} MB.")
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("The reply trickled past the time-out.")
        except httpx.TimeoutException:
            raise _TryAgain(f"timed out after {self._timeout:g} seconds") from None
        except httpx.ConnectError as error:
            raise _TryAgain(f"could not be reached ({error})") from None
        except httpx.HTTPError as error:
            # Its text can quote the request's headers.
            raise _TryAgain(f"broke off its reply ({type(error).__name__})") from None
        try:
            return json.loads(content)
        except ValueError, RecursionError:
            raise ModelFailed(f"{self.name} sent a reply that is not JSON.") from None

    def _check_status(self, response: httpx.Response) -> None:
        import httpx

        status = response.status_code
        cause = f"answered HTTP {status} {httpx.codes.get_reason_phrase(status)}".strip()
        if status in RETRIED:
            raise _TryAgain(cause, _seconds(response.headers.get("Retry-After", "")))
        if 300 <= status < 400:
            raise ModelFailed(f"{self.name} {cause}. Redirects are never followed: give the final address.")
        if not response.is_success:
            hint = {401: " Check the token.", 403: " Check the token.", 413: " Send smaller batches."}
            raise ModelFailed(f"{self.name} {cause}.{hint.get(status, '')}")


def _seconds(retry_after: str) -> float:
    """The header holds seconds or a date."""
    try:
        return float(retry_after) if float(retry_after) > 0 else 0
    except ValueError:
        try:
            return (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds()
        except TypeError, ValueError:
            return 0
