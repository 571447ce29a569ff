"""`lissom broker`, `lissom enrol` and `lissom pair`"""

import shlex
import subprocess
import sys
import threading
from dataclasses import replace

import pytest
from click.testing import CliRunner
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from edge_agent.cli import main
from edge_agent.store.outbox import Outbox
from edge_agent.sync.connection import Connection
from edge_agent.sync.pairing import home_pairing, load_pairing
from edge_agent.sync.topics import topic
from tests.broker import study_broker
from tests.edge_agent.sync.probe import probing
from tests.helpers import bytes_by_file, json_lines, wait_for

A, B = "a" * 16, "b" * 16


def lissom(line, succeeds=True):
    result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
    assert (result.exit_code == 0) == succeeds, result.output
    return result.output


@pytest.fixture
def here(tmp_path, monkeypatch):
    """With a study whose broker is never started, and one home."""
    monkeypatch.chdir(tmp_path)
    assert "mosquitto -c" in lissom("broker study --host Broker.invalid --host 192.0.2.1")
    assert "No broker is running" in lissom(f"enrol study home --id {A} --new --out a.json")
    return tmp_path


@pytest.fixture
def broker(tmp_path):
    with study_broker(tmp_path / "with a space") as broker:
        broker.quoted = shlex.quote(str(broker.folder))
        yield broker


def test_a_studys_files_are_private_and_its_certificate_suits_a_slow_clock(here):
    assert (here / "study").stat().st_mode & 0o777 == 0o700
    assert {path.stat().st_mode & 0o777 for path in bytes_by_file(here)} == {0o600}
    password = load_pairing(here / "a.json").password.encode()
    assert not any(password in data for data in bytes_by_file(here / "study").values())
    assert b"PRIVATE" not in (here / "a.json").read_bytes()
    for name in ("server.pem", "authority.pem"):
        certificate = x509.load_pem_x509_certificate((here / "study" / name).read_bytes())
        assert certificate.not_valid_before_utc.year == 1970


def test_only_the_study_gets_the_signing_key(here):
    [issued] = json_lines(lissom("enrol study study --json"))
    office, home = load_pairing(here / issued["file"]), load_pairing(here / "a.json")
    public = Ed25519PrivateKey.from_private_bytes(office.signing_key).public_key()
    assert (home.study_key, home.signing_key) == (public.public_bytes_raw(), None)


def test_the_list_shows_who_is_enrolled(here):
    [home] = json_lines(lissom("enrol study home --json"))
    lissom(f"enrol study Carer --name Night-Desk --for {A.upper()}")
    assert "Still enrolled for this home: night-desk" in lissom(f"enrol study --revoke {A}")
    listed = json_lines(lissom("enrol study --list --json"))
    assert [(each["name"], each["homes"], each["revoked"]) for each in listed] == [
        (A, [A], True),
        (home["name"], [home["name"]], False),
        ("night-desk", [A], False),
    ]
    assert "revoked" in lissom("enrol study --list").splitlines()[0]


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("broker study --host other.invalid", "holds a study already"),
        ("broker . --host other.invalid", "not empty"),
        ("broker new", "--host"),
        ("broker new --host mqtts://broker.invalid:8883", "no mqtts:// or port"),
        ("broker new --host 0.0.0.0", "by which homes reach"),
        ("broker new --host a.invalid --listen 'x\nallow_anonymous true'", "IP addresses"),
        ("broker new --host a.invalid --listen '::1%x\nallow_anonymous true'", "IP addresses"),
        ("broker 'new\nline' --host a.invalid", "plainer"),
        ("broker study --renew --port 1", "neither"),
        ("enrol new home", "holds no study"),
        ("enrol study", "Give one of"),
        ("enrol study home --id ../../elsewhere", "16 digits"),
        ("enrol study home --id ''", "16 digits"),
        (f"enrol study home --id {B}", "Check the id"),
        ("enrol study home --share 1/2", "for a collector"),
        ("enrol study home --name margaret", "random id"),
        ("enrol study home --out a.json", "exists already"),
        ("enrol study home --out study/study.json", "exists already"),
        ("enrol study carer", "which homes"),
        (f"enrol study carer --for {B}", "home that is enrolled"),
        ("enrol study carer --all-homes --name 'x\ntopic #'", "A name is"),
        ("enrol study collector --name status", "another meaning"),
        ("enrol study companion", "one home"),
        ("enrol study --revoke nobody", "Nobody is enrolled"),
        ("pair --home home", "either"),
        ("pair missing.json --home home", "cannot be read"),
        ("pair study/study.json --home home", "not a pairing file"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(here, line, advice):
    before = bytes_by_file(here)
    [said] = lissom(line, succeeds=False).splitlines()
    assert advice in said
    assert bytes_by_file(here) == before


def test_no_home_gets_two_collectors(here):
    lissom("enrol study collector --name one")
    for options in ("", "--share 2/2", f"--for {A}"):
        assert "one collects some" in lissom(f"enrol study collector {options}", succeeds=False)
    lissom("enrol study collector --name one --reissue --share 1/2")
    for options in ("--share 3/4", "--share 2/3", f"--for {A}"):
        lissom(f"enrol study collector {options}", succeeds=False)
    lissom("enrol study collector --name two --share 2/2")
    assert load_pairing(here / "two.pairing.json").share == (2, 2)
    other_share = "collect --pairing two.pairing.json --into homes --share 1/2"
    assert "enrolled for 2/2" in lissom(other_share, succeeds=False)
    lissom("enrol study --revoke one")
    lissom(f"enrol study collector --for {A}")


def test_an_unpaired_home_promises_no_erasure_at_the_study(here):
    lissom("pair a.json --home home")
    assert "`lissom forget --all` first" in lissom("pair --remove --home home")
    said = lissom("forget --all --yes --home home")
    assert "the study's copy is not erased" in said
    assert "will erase" not in said


def test_a_name_is_not_taken_over_by_accident(here):
    lissom("enrol study carer --name sam --all-homes")
    assert "--reissue" in lissom("enrol study carer --name sam --all-homes", succeeds=False)
    assert "name of a carer" in lissom("enrol study study --name sam --reissue", succeeds=False)
    assert "again" in lissom(f"enrol study carer --name sam --for {A} --reissue")
    assert load_pairing(here / "sam.pairing.json").homes == (A,)


def test_a_process_that_inherited_the_brokers_number_is_left_alone(here):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other:
        (here / "study/mosquitto.pid").write_text(str(other.pid))
        assert "No broker is running" in lissom("enrol study home")
        other.communicate(b"\n")
    assert other.returncode == 0


def test_another_studys_broker_is_not_taken_for_ours(here, broker):
    (here / "study/mosquitto.pid").write_text(str(broker.process.pid))
    assert "No broker is running" in lissom(f"enrol study --revoke {A}")


def test_pairing_and_unpairing(here):
    said = lissom("pair a.json --home home")
    assert "broker.invalid" in said
    assert "leave this device" in said
    assert home_pairing(here / "home") == load_pairing(here / "a.json")
    assert (here / "home/pairing.json").stat().st_mode & 0o777 == 0o600
    assert Outbox(here / "home").home_id == A

    lissom("enrol study home --out other.json")
    assert "already paired" in lissom("pair other.json --home home", succeeds=False)
    lissom("enrol study carer --all-homes --out carer.json")
    assert "needs a home's" in lissom("pair carer.json --home home", succeeds=False)
    assert home_pairing(here / "home").home_id == A

    assert "Nothing more will be sent" in lissom("pair --remove --home home")
    assert home_pairing(here / "home") is None
    assert "not paired" in lissom("pair --remove --home home")


def enrolled(broker, role, **options):
    return load_pairing(broker.enrol(role, **options)).access


def leave_retained(broker):
    """Returns the two homes' access."""
    homes = {home: enrolled(broker, "home", home_id=home) for home in (A, B)}
    with probing(enrolled(broker, "study")) as office:
        for home, access in homes.items():
            office.send(topic(home, "plan"), f"plan of {home}".encode(), retain=True)
            with probing(access) as probe:
                probe.send(topic(home, "status"), f"status of {home}".encode(), retain=True)
    return homes


def retained(broker, role):
    with probing(enrolled(broker, role), "#") as probe:
        probe.send("elsewhere")  # its answer comes behind what is retained
    return sorted(message.topic for message in probe.heard)


def test_revoking_ends_a_connection_and_clears_what_was_retained(broker):
    homes = leave_retained(broker)
    with probing(homes[A], will=(topic(A, "status"), b"will")) as out, probing(homes[B]) as kept:
        assert "cleared" in broker.revoke(A)
        wait_for(lambda: out.session.denied)
        assert "revoked" in out.session.problem
        kept.send(topic(B, "hello"))
        assert (out.connections, kept.connections, kept.session.problem) == (1, 1, "")
    broker.stop()
    saved = (broker.folder / "mosquitto.db").read_bytes()
    assert f"status of {B}".encode() in saved
    assert A.encode() not in saved
    broker.start()
    assert retained(broker, "study") == [topic(B, "plan"), topic(B, "status")]


def test_revoking_on_a_stopped_broker_hides_the_home_and_says_what_is_left(broker):
    leave_retained(broker)
    broker.stop()
    assert "run this again" in broker.revoke(A)
    broker.start()
    assert retained(broker, "carer") == [topic(B, "status")]
    assert "cleared" in broker.revoke(A)
    assert topic(A, "plan") not in retained(broker, "study")


def test_reissuing_shuts_out_the_lost_file(broker):
    with (
        probing(enrolled(broker, "home", home_id=A)) as lost,
        probing(enrolled(broker, "home", home_id=A)),
    ):
        wait_for(lambda: lost.session.denied)


def test_a_will_is_kept_for_a_later_carer_through_a_restart(broker):
    home = Connection(enrolled(broker, "home", home_id=A), will=(topic(A, "status"), b"gone"))
    with probing(enrolled(broker, "carer"), "#") as carer:
        home.open([], threading.Event())
        home.close()
        wait_for(lambda: carer.heard)
    broker.stop()
    broker.start()
    assert retained(broker, "carer") == [topic(A, "status")]


def test_a_name_is_added_without_enrolling_anyone_again(broker):
    access = enrolled(broker, "home")
    with probing(access) as connected:
        assert "has been told" in lissom(f"broker {broker.quoted} --renew --host localhost")
        with probing(replace(access, host="localhost")), probing(access):
            connected.send("elsewhere")
        assert connected.connections == 1
    assert enrolled(broker, "home").host == "localhost"
