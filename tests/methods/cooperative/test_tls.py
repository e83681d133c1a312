"""Parties as real processes. Where a run must be held at a known point, the test is one too."""

import os
import signal
import socket
import ssl
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from itertools import product
from pathlib import Path

import pytest

from tests.methods.cooperative.parties import HEADER, NAMES, Processes, ended, free_ports, patients
from weka_ppdm import read
from weka_ppdm.methods.cooperative import links, tls
from weka_ppdm.methods.cooperative.group import Address, Card, Group
from weka_ppdm.methods.cooperative.identity import Identity
from weka_ppdm.methods.cooperative.network import PartyError
from weka_ppdm.methods.cooperative.peer import HEAD, Abort, Fault, FrameKind
from weka_ppdm.methods.cooperative.schema import Schema
from weka_ppdm.methods.cooperative.settings import Settings
from weka_ppdm.privacy.bins import Binning
from weka_ppdm.support.errors import DataError

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
# Far longer than a test waits, so a run that ends has not ended by timing out.
LONG = 600


class Run:
    def __init__(self, processes):
        self._processes = processes
        Path("header.arff").write_text(HEADER)
        Path("rows.csv").write_text(patients(60, 0))
        self.keys = {name: Identity.create(Path(f"{name}.key")) for name in NAMES}
        self.cards = {
            name: Card(name, Address("127.0.0.1", port), self.keys[name].certificate)
            for name, port in zip(NAMES, free_ports(3), strict=True)
        }
        schema = Schema.of(read("header.arff").header, Binning(bins="0:65:120"))
        self.group = Group(schema, Settings(), tuple(self.cards.values()))

    def start(self, name, *more, group=None, timeout=LONG):
        Path(f"{name}.group").write_bytes((group or self.group).to_bytes())
        files = (f"{name}.group", "rows.csv", "--key", f"{name}.key", "-o", f"{name}.tree")
        return self._processes.start("tree", "party", *files, "--timeout", timeout, *more)

    @contextmanager
    def joined(self, name, timeout=60, group=None):
        listener = tls.listen(self.cards[name].address)
        with links.joined(group or self.group, self.keys[name], listener, timeout) as network:
            yield network

    def connected_to(self, name):
        for _ in range(600):
            with suppress(ConnectionRefusedError):
                return socket.create_connection(self.cards[name].address, 30)
            time.sleep(0.05)
        raise AssertionError(f"{name} never listened")

    def with_card(self, name, **changes):
        cards = self.cards | {name: replace(self.cards[name], **changes)}
        return replace(self.group, parties=tuple(cards.values()))


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Processes() as processes:
        yield Run(processes)


def assert_all_blame(processes, party, fault):
    for result in map(ended, processes):
        assert result.returncode == 1, result.stderr
        assert "Traceback" not in result.stderr and not result.stdout
        assert result.stderr.splitlines()[-1].startswith(f"Error: The party '{party}' {fault}")
    assert not list(Path().glob("*.tree*"))


def in_threads(run, work):
    def take_part(name):
        with run.joined(name) as network:
            return work(network)

    with ThreadPoolExecutor(3) as pool:
        return [pool.submit(take_part, name) for name in NAMES]


def to_others(network, content):
    return {party: content for party in range(3) if party != network.me}


def test_large_messages_cross_without_deadlock(run):
    size = 24 * 2**20

    def work(network):
        received = network.exchange(to_others(network, bytes([network.me]) * size), size)
        return sorted(party for party, got in received.items() if got == bytes([party]) * size)

    assert [one.result() for one in in_threads(run, work)] == [[1, 2], [0, 2], [0, 1]]


@pytest.mark.slow
def test_strangers_get_nothing_and_do_not_stop_a_run(run):
    north = run.start("north")
    run.connected_to("north").close()
    with run.connected_to("north") as browser:
        browser.sendall(b"GET / HTTP/1.1\r\n\r\n")
    with pytest.raises(tls.RefusedError):
        tls.Caller(Identity.create(Path("stranger.key")), run.cards["north"]).call()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    with pytest.raises(OSError), context.wrap_socket(run.connected_to("north")) as nameless:
        nameless.recv(1)
    context.load_cert_chain("south.key")
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    with pytest.raises(OSError):
        context.wrap_socket(run.connected_to("north"))
    with run.connected_to("north"):  # and says nothing
        results = list(map(ended, [north, run.start("south"), run.start("east")]))
    assert [result.returncode for result in results] == [0, 0, 0], results
    assert "no party's certificate was dropped" in results[0].stderr
    assert len({Path(f"{name}.tree").read_bytes() for name in NAMES}) == 1


def test_a_link_is_pinned_to_that_very_party(run):
    """South is of the group, and answers at east's address."""
    answerer = tls.Answerer(run.keys["south"], [run.cards["north"]])
    with tls.listen(run.cards["east"].address) as listener, ThreadPoolExecutor(1) as pool:
        answer = pool.submit(lambda: answerer.answer(listener.accept()[0]))
        with pytest.raises(tls.WrongCertificateError):
            tls.Caller(run.keys["north"], run.cards["east"]).call()
        assert isinstance(answer.exception(), OSError)


@pytest.mark.slow
def test_an_unknown_certificate_is_named_even_to_a_latecomer(run):
    certificate = Identity.create(Path("east.key"), force=True).certificate
    east = run.start("east", group=run.with_card("east", certificate=certificate))
    north = run.start("north")
    said = []
    assert any(said.append(line) or "to tell 'south'" in line for line in north.stderr), said
    assert_all_blame([north, east, run.start("south")], "east", "has a certificate")


@contextmanager
def found_out_by_one_end(run, prompt):
    """East has a new key. The `prompt` parties have called the rest, who have yet to call them."""
    run.keys["east"] = Identity.create(Path("east.key"), force=True)
    easts = run.with_card("east", certificate=run.keys["east"].certificate)

    def take_part(name):
        blamed = pytest.raises(PartyError, match="'east' has a certificate")
        with blamed, run.joined(name, group=easts if name == "east" else None):
            pass

    with ThreadPoolExecutor(2) as pool, ExitStack() as stack:
        slow = [name for name in NAMES if name not in prompt]
        listeners = [stack.enter_context(tls.listen(run.cards[name].address)) for name in slow]
        parties = [pool.submit(take_part, name) for name in prompt]
        for name, listener in zip(slow, listeners, strict=True):
            listener.settimeout(30)
            answerer = tls.Answerer(run.keys[name], [run.cards[one] for one in prompt])
            for _ in prompt:
                with pytest.raises(ssl.SSLError):
                    answerer.answer(listener.accept()[0])
        yield slow, parties
        for party in parties:
            party.result(30)


@pytest.mark.filterwarnings("ignore:The run has failed")
@pytest.mark.parametrize(
    ("prompt", "finding"),
    [(["north", "south"], tls.RefusedError), (["east"], tls.WrongCertificateError)],
    ids=["its holder is slow", "the others are slow"],
)
def test_a_party_stays_until_the_other_end_has_found_a_wrong_certificate(
    run, monkeypatch, prompt, finding
):
    monkeypatch.setattr(links, "GRACE_SECONDS", 0)
    monkeypatch.setattr(links, "SECONDS_TO_CALL_BACK", 60)
    with found_out_by_one_end(run, prompt) as (slow, parties):
        for name in prompt:
            run.connected_to(name).close()  # a port scan is not the call that it waits for
        for caller, called in product(slow, prompt):
            # Time to leave, for one that would not wait.
            wait(parties, 0.3)
            with pytest.raises(finding):
                tls.Caller(run.keys[caller], run.cards[called]).call()


def test_another_machine_at_an_address_never_calls_back(run, monkeypatch):
    monkeypatch.setattr(links, "SECONDS_TO_CALL_BACK", 0.1)
    with found_out_by_one_end(run, ["north", "south"]):
        pass


def test_a_refusal_is_not_followed_by_a_reset(run):
    """On Windows a reset discards the alert, and the caller would not learn why."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    context.load_cert_chain("south.key")
    answerer = tls.Answerer(run.keys["east"], [run.cards["north"]])
    with tls.listen(run.cards["east"].address) as listener, ThreadPoolExecutor(1) as pool:
        answer = pool.submit(lambda: answerer.answer(listener.accept()[0]))
        with context.wrap_socket(run.connected_to("east")) as link:
            assert isinstance(answer.exception(), ssl.SSLCertVerificationError)
            with pytest.raises(ssl.SSLError, match="ALERT"):
                link.recv(1)
            assert socket.socket.recv(link, 1) == b""


@pytest.mark.slow
def test_a_differing_header(run):
    other = replace(
        run.group, schema=Schema.of(read("header.arff").header, Binning(bins="0:60:120"))
    )
    parties = [run.start("east", group=other), run.start("north"), run.start("south")]
    assert_all_blame(parties, "east", "and 'north' differ in their header")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("frame", "fault"),
    [
        (HEAD.pack(FrameKind.MESSAGE, 2**62), "sent an oversized message"),
        (FrameKind.MESSAGE.holding(b"short"), "sent a malformed message"),
    ],
    ids=["oversized", "short"],
)
def test_a_bad_message_to_one_party_is_blamed_by_all(run, frame, fault):
    parties = [run.start("north"), run.start("south")]
    with run.joined("east") as network:
        north, south = network._peers.values()
        # South is sent its own digests, so it finds nothing wrong by itself.
        south._sizes.put(1000)
        while not south.received:
            time.sleep(0.01)
        south._outbox.put(FrameKind.MESSAGE.holding(south.received))
        north._outbox.put(frame)
        assert_all_blame(parties, "east", fault)


@pytest.mark.parametrize(
    "frame",
    [
        HEAD.pack(99, 0),
        HEAD.pack(FrameKind.ABORT, 2**62),
        FrameKind.ABORT.holding(b"\xffnorth"),
        FrameKind.WAITING.holding(b"x"),
        FrameKind.DONE.holding(),
    ],
    ids=["kind", "long abort", "fault", "long wait", "early end"],
)
def test_malformed_frames(run, frame):
    def work(network):
        if network.me == 0:
            for peer in network._peers.values():
                peer._outbox.put(frame)
        else:
            network.exchange(to_others(network, b""), 0)

    for other in in_threads(run, work)[1:]:
        assert "'east' sent a malformed message" in str(other.exception())


@pytest.mark.parametrize(
    ("error", "told"),
    [
        (DataError("Row 3 is 'secret'"), "The party 'east' stopped with an error of its own"),
        (PartyError("\x1b[2J", "is 'secret'"), r"The party '\x1b[2J' differs"),
    ],
)
def test_an_abort_carries_no_free_text(run, error, told):
    def work(network):
        if network.me == 0:
            raise error
        network.exchange(to_others(network, b""), 0)

    for other in in_threads(run, work)[1:]:
        assert told in str(other.exception()) and "secret" not in str(other.exception())


def test_every_fault_survives_the_trip():
    for fault in Fault:
        assert Abort.from_bytes(Abort("north", fault).to_bytes()) == Abort("north", fault)


@pytest.mark.slow
@posix
@pytest.mark.parametrize(
    ("sent", "fault"), [("SIGKILL", "was cut off"), ("SIGINT", "was interrupted")]
)
def test_a_party_that_is_ended_in_the_run(run, sent, fault):
    east, north = run.start("east"), run.start("north")
    with pytest.raises(PartyError, match=f"'east' {fault}"), run.joined("south") as network:
        east.send_signal(getattr(signal, sent))
        assert_all_blame([north], "east", fault)
        for _ in range(2):
            network.exchange(to_others(network, b""), 1000)
    assert ended(east).returncode == (130 if sent == "SIGINT" else -signal.SIGKILL)


@pytest.mark.slow
def test_a_stalled_party(run):
    south = run.start("south")
    run.connected_to("south").close()
    parties = [run.start("north", timeout=3), south]
    with run.joined("east"):
        assert_all_blame(parties, "east", "stalled")


@pytest.mark.slow
def test_a_party_that_waits_for_a_stalled_one_is_not_blamed(run):
    """East stalls between its two sends, so south is a round ahead and misses north as well."""
    north_has_left = threading.Event()

    def work(network):
        network._timeout = {0: 60, 1: 1, 2: 0.5}[network.me]
        if network.me == 0:
            network._peers[2].begin_round(b"", 0)
            north_has_left.wait(30)
            return
        with ExitStack() as stack:
            if network.me == 1:
                stack.callback(north_has_left.set)
            for _ in range(2):
                network.exchange(to_others(network, b""), 0)

    for other in in_threads(run, work)[1:]:
        assert "'east' stalled" in str(other.exception())


@pytest.mark.slow
def test_a_party_that_never_comes(run):
    south = run.start("south")
    run.connected_to("south").close()
    assert_all_blame([run.start("north", timeout=2), south], "east", "did not come")


@pytest.mark.slow
def test_a_party_that_cannot_be_reached(run):
    """East listens on another port, as if behind a firewall. Its own timeout is the first."""
    parties = [run.start("north"), run.start("south")]
    for name in ("north", "south"):
        run.connected_to(name).close()
    port = next(x for x in free_ports(2) if x != run.cards["east"].address.port)
    east = run.start("east", "--listen", f"127.0.0.1:{port}", timeout=2)
    assert_all_blame([east, *parties], "east", "did not come in time, or could not be reached")
