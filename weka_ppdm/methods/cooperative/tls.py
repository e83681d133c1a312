"""TLS 1.3 in which both ends show a certificate, and only the group's very bytes are trusted."""

import socket
import ssl
from collections.abc import Sequence
from contextlib import ExitStack, suppress

from weka_ppdm.methods.cooperative.group import Address, Card
from weka_ppdm.methods.cooperative.identity import Identity
from weka_ppdm.support.files import naming_failures

SECONDS_TO_SHAKE_HANDS = 10.0
# In TLS 1.3 the caller's handshake ends before its certificate is checked, so it waits for this.
_WELCOME = b"\x01"
_MOST_UNREAD_BYTES = 2**16


class WrongCertificateError(Exception):
    """What answers at a party's address is not that party."""


class RefusedError(Exception):
    """The party is the right one, and does not know the caller's certificate."""


def listen(address: Address) -> socket.socket:
    with naming_failures("listen on", str(address)):
        family, *_, place = socket.getaddrinfo(*address, type=socket.SOCK_STREAM)[0]
        return socket.create_server(place, family=family)


class Caller:
    def __init__(self, identity: Identity, party: Card) -> None:
        self._context, self._party = _context(ssl.PROTOCOL_TLS_CLIENT, identity, [party]), party

    def call(self) -> ssl.SSLSocket:
        """An OSError is worth another try."""
        with ExitStack() as on_failure:
            plain = socket.create_connection(self._party.address, SECONDS_TO_SHAKE_HANDS)
            on_failure.enter_context(plain).setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            try:
                link = on_failure.enter_context(_secured(plain, self._context))
            except ssl.SSLCertVerificationError:
                raise WrongCertificateError from None
            if link.getpeercert(binary_form=True) != self._party.certificate:
                raise WrongCertificateError
            try:
                if link.recv(1) != _WELCOME:
                    raise ConnectionError("It hung up")
            except ssl.SSLError as error:
                if is_refusal(error):
                    raise RefusedError from None
                raise
            link.settimeout(None)
            on_failure.pop_all()
            return link


class Answerer:
    def __init__(self, identity: Identity, parties: Sequence[Card]) -> None:
        self._context = _context(ssl.PROTOCOL_TLS_SERVER, identity, parties)
        # No session is resumed, so every link shows its certificate.
        self._context.num_tickets = 0
        self._parties = {party.certificate: party for party in parties}

    def answer(self, plain: socket.socket) -> tuple[ssl.SSLSocket, Card]:
        """An OSError means that the caller did not prove to be a party."""
        with ExitStack() as on_failure:
            on_failure.enter_context(plain).settimeout(SECONDS_TO_SHAKE_HANDS)
            link = on_failure.enter_context(_secured(plain, self._context))
            if not (party := self._parties.get(link.getpeercert(binary_form=True) or b"")):
                raise ConnectionError("A party signed the certificate, but it is not listed")
            link.sendall(_WELCOME)
            link.settimeout(None)
            on_failure.pop_all()
            return link, party


def is_refusal(error: OSError) -> bool:
    """Whether a handshake failed because one of its ends would not have the other."""
    alerted = isinstance(error, ssl.SSLError) and "_ALERT_" in (error.reason or "")
    return alerted or isinstance(error, ssl.SSLCertVerificationError)


def _secured(plain: socket.socket, context: ssl.SSLContext) -> ssl.SSLSocket:
    answering = context.protocol == ssl.PROTOCOL_TLS_SERVER
    link = context.wrap_socket(plain, answering, do_handshake_on_connect=False)
    try:
        link.do_handshake()
    except OSError:
        # To close on unread bytes is to reset, and Windows then loses the alert that says why.
        with link, suppress(OSError):
            link.setblocking(False)
            socket.socket.recv(link, _MOST_UNREAD_BYTES)
        raise
    return link


def _context(side: int, identity: Identity, trusted: Sequence[Card]) -> ssl.SSLContext:
    context = ssl.SSLContext(side)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.check_hostname = False
    context.verify_mode = ssl.CERT_REQUIRED
    with naming_failures("use", identity.key_file):
        context.load_cert_chain(identity.key_file)
    for party in trusted:
        with naming_failures("use the certificate of", party.name):
            context.load_verify_locations(cadata=party.certificate)
    return context
