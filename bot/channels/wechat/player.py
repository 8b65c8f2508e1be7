"""WeChat's side of the protocol, with which an operator tries their own server."""

import secrets
import time
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from urllib.parse import urlencode, urlsplit

from bot.channels.wechat.account import Account
from bot.channels.wechat.cipher import check_signature, signature
from bot.channels.wechat.envelope import new_nonce
from bot.channels.wechat.errors import Malformed
from bot.channels.wechat.messages import NO_REPLY, Fields, addressed, read_xml, write_xml
from bot.channels.wechat.paging import MAX_BYTES
from kg.errors import CropdocError

_WAIT_SECONDS = 5
_MOST_READ = 64 << 10
_ACCOUNT_ID = "gh_cropdoc"


class Player:
    def __init__(self, account: Account, address: str) -> None:
        """`address` is the server's, or the webhook's as it is given to WeChat."""
        self._account = account
        self._cipher = None if account.mode == "plain" else account.cipher
        self._user = f"trial-{secrets.token_hex(8)}"
        try:
            url = urlsplit(address)
            # Like WeChat, these follow no redirect and use no proxy.
            connect = {"http": HTTPConnection, "https": HTTPSConnection}[url.scheme]
            self._connection = connect(url.netloc, timeout=_WAIT_SECONDS)
            if not (url.hostname and url.port != 0):
                raise ValueError(address)
        except (KeyError, ValueError, HTTPException) as error:
            raise CropdocError(f"{address} is not an address like http://127.0.0.1:5005.") from error
        self._path = account.path if url.path in ("", "/") else url.path
        self.url = f"{url.scheme}://{url.netloc}{self._path}"

    def verify(self) -> None:
        echo = sent = new_nonce()
        if self._account.channel == "wecom" and self._cipher:
            sent = self._cipher.encrypt(echo.encode())
            query = self._signed(sent)
        else:
            query = self._signed()
        if self._request(query | {"echostr": sent}) != echo.encode():
            raise CropdocError(f"{self.url} did not return the echo. Is it cropdoc's webhook?")

    def send(self, kind: str, **fields: str) -> str:
        """The reply's text. Each message is delivered twice, as it is when WeChat retries."""
        identity = {} if kind == "event" else {"MsgId": secrets.randbits(62)}
        message = addressed(self._user, _ACCOUNT_ID, kind, **fields, **identity)
        text = self._deliver(message)
        if self._deliver(message) != text:
            raise CropdocError("A retry got another reply. Give all the servers the same CROPDOC_REDIS.")
        if len(text.encode()) > MAX_BYTES:
            raise CropdocError(f"The reply has {len(text.encode())} bytes, and WeChat would drop it.")
        return text

    def _deliver(self, message: bytes) -> str:
        query = self._signed()
        if self._cipher:
            encrypted = self._cipher.encrypt(message)
            clear = read_xml(message) if self._account.mode == "compatible" else {"ToUserName": _ACCOUNT_ID}
            query, message = self._signed(encrypted), write_xml(**clear, Encrypt=encrypted)
        body = self._request(query, message)
        if body in (NO_REPLY, b""):
            return ""
        reply = read_xml(body)
        if self._cipher:
            covered = [reply.get(name, "") for name in ("TimeStamp", "Nonce", "Encrypt")]
            check_signature(reply.get("MsgSignature", ""), self._account.token, *covered)
            reply = read_xml(self._cipher.decrypt(covered[-1]))
        if reply.get("ToUserName") != self._user:
            raise Malformed("The reply is not addressed to the sender.")
        return reply.get("Content", "")

    def _signed(self, encrypted: str = "") -> Fields:
        query = {"timestamp": str(int(time.time())), "nonce": new_nonce()}
        parts = self._account.token, *query.values()
        if self._account.channel == "wechat":
            query |= {"signature": signature(*parts)} | ({"encrypt_type": "aes"} if encrypted else {})
        return query | ({"msg_signature": signature(*parts, encrypted)} if encrypted else {})

    def _request(self, query: Fields, body: bytes | None = None) -> bytes:
        try:
            with closing(self._connection) as connection:
                target = f"{self._path}?{urlencode(query)}"
                connection.request("POST" if body else "GET", target, body, {"Content-Type": "text/xml"})
                response = connection.getresponse()
                content: bytes = response.read(_MOST_READ)
        except TimeoutError as error:
            raise CropdocError(f"{self.url} did not reply within WeChat's {_WAIT_SECONDS} s.") from error
        except (OSError, HTTPException, UnicodeError) as error:
            raise CropdocError(f"Cannot reach {self.url} ({error}). Is `cropdoc serve` running?") from error
        if response.status == 404:
            raise CropdocError(
                f"There is no {self.url}. Check the address, and that the server was started with "
                f"the CROPDOC_{self._account.channel.upper()}_* variables set."
            )
        if response.status != 200:
            reason = response.getheader("Location") or content.decode(errors="replace")[:200]
            raise CropdocError(f"{self.url} answered {response.status}: {reason!r}")
        return content
