"""Session ids are signed, not stored, so asking for many costs no memory."""

import hmac
import secrets
from contextlib import suppress

from bot.errors import StoreUnavailable
from bot.store import Store

_KEY_SECONDS = 365 * 24 * 60 * 60


class Sessions:
    def __init__(self) -> None:
        self._store = Store("web-sessions", _KEY_SECONDS)
        # The process keeps a copy, so that sessions outlast the store's absence or its loss of data.
        self._key: str = secrets.token_hex(32)

    async def agree_on_key(self) -> None:
        """The first process to offer its key decides."""
        with suppress(StoreUnavailable):
            await self._store.set("key", self._key, only_if_absent=True)
            self._key = await self._store.get("key") or self._key

    async def issue(self) -> str:
        await self.agree_on_key()
        return self._signed(secrets.token_hex(16))

    async def is_issued(self, session: str) -> bool:
        if self._is_signed(session):
            return True
        await self.agree_on_key()
        return self._is_signed(session)

    def _is_signed(self, session: str) -> bool:
        return session.isascii() and hmac.compare_digest(session, self._signed(session.partition(".")[0]))

    def _signed(self, name: str) -> str:
        return f"{name}.{hmac.new(self._key.encode(), name.encode(), 'sha256').hexdigest()[:32]}"
