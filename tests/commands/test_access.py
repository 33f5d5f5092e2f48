"""CURVE, with pyzmq as the other side: keygen, the allow-list, and that secrets stay in their files."""

import stat
import subprocess

import pytest
import zmq
import zmq.auth
import zmq.auth.thread


@pytest.fixture
def keys(spectrad):
    """Makes key files, and gives the public and the secret key of a name as pyzmq reads them."""
    for name in ["node", "alice", "bob", "proxy"]:
        spectrad("keygen", "--out", name)
    return lambda name: zmq.auth.load_certificate(spectrad.directory / f"{name}.key_secret")


def client(keys, name):
    public, secret = keys(name)
    return {"curve_publickey": public, "curve_secretkey": secret, "curve_serverkey": keys("node")[0]}


def config(bind, clients="[alice.key]", key="node.key_secret"):
    return f"input: {{signal: demo}}\npublish:\n  bind: {bind}\n  curve:\n    clients: {clients}\n    key: {key}\n"


def hears_nothing(receive):
    try:
        receive()
    except zmq.Again:
        return True
    return False


def test_keygen_makes_a_true_pair_and_replaces_nothing(spectrad, keys):
    public, secret = keys("node")
    assert zmq.curve_public(secret) == public != keys("alice")[0]
    assert zmq.auth.load_certificate(spectrad.directory / "node.key") == (public, None)
    assert stat.S_IMODE((spectrad.directory / "node.key_secret").stat().st_mode) == 0o600

    (spectrad.directory / "node.key").unlink()
    assert "File exists" in spectrad("keygen", "--out", "node", status=2).stderr
    assert keys("node") == (public, secret) and not (spectrad.directory / "node.key").exists()

    printed = zmq.auth.load_certificate(spectrad.config(spectrad("keygen").stdout, "printed"))
    assert zmq.curve_public(printed[1]) == printed[0]


def test_only_listed_clients_are_admitted(spectrad, keys, tcp, subscribe):
    address = tcp()
    daemon = spectrad.daemon(config(address))
    stranger = subscribe(b"", address=address, rcvtimeo=0, **client(keys, "bob"))
    unencrypted = subscribe(b"", address=address, rcvtimeo=0)
    daemon.await_log(f"its key, {keys('bob')[0].decode()}, is not in publish.curve.clients")
    alice = subscribe(b"spectrum\n", address=address, **client(keys, "alice"))
    assert [alice()[0] for _ in range(50)] == ["spectrum"] * 50
    assert hears_nothing(stranger) and hears_nothing(unencrypted)
    assert daemon.log.count("refused") == 1

    tap = spectrad("tap", address, "--key", "alice.key_secret", "--server-key", "node.key", "--count", 1)
    assert "spectrum" in tap.stdout
    assert "--server-key" in spectrad("tap", address, "--key", "alice.key_secret", status=2).stderr
    tap = spectrad.start("tap", address, stderr=subprocess.PIPE, text=True)
    assert "without CURVE?" in tap.stderr.readline()


def test_a_reload_admits_without_a_break_and_a_withdrawn_key_is_cut_off(spectrad, keys, tcp, subscribe):
    address = tcp()
    daemon = spectrad.daemon(config(address))
    alice = subscribe(b"spectrum\n", address=address, rcvtimeo=3000, **client(keys, "alice"))
    first = alice()[1]["seq"]
    daemon.reload(config(address, "[alice.key, bob.key]"))
    bob = subscribe(b"spectrum\n", address=address, **client(keys, "bob"))
    joined = bob()[1]["seq"]
    assert [alice()[1]["seq"] for _ in range(first, joined)] == list(range(first + 1, joined + 1))

    daemon.reload(config(address, "[bob.key]"))
    daemon.await_log("refused")
    assert subscribe(b"spectrum\n", address=address, **client(keys, "bob"))()
    assert any(hears_nothing(alice) for _ in range(2000))


def test_an_endpoint_can_opt_out(spectrad, keys, endpoint, tcp, subscribe):
    spectrad.daemon(config(f"['{tcp()}', {{address: '{endpoint}', curve: false}}]"))
    assert subscribe(b"spectrum\n")()[0] == "spectrum"


def test_an_uplink_is_encrypted_and_keeps_trying_once_refused(spectrad, keys, context, tcp):
    address = tcp()
    authenticator = zmq.auth.thread.ThreadAuthenticator(context)
    authenticator.start()
    try:
        (spectrad.directory / "admitted").mkdir()
        authenticator.configure_curve(location=f"{spectrad.directory}/admitted")
        proxy = context.socket(zmq.SUB)
        proxy.curve_server, proxy.curve_secretkey, proxy.rcvtimeo = True, keys("proxy")[1], 60000
        proxy.subscribe(b"spectrum\n")
        proxy.bind(address)
        curve = "curve: {key: node.key_secret, proxy_key: proxy.key}"
        daemon = spectrad.daemon(f"input: {{signal: demo}}\npublish: {{bind: [], connect: '{address}', {curve}}}")
        daemon.await_log("broke off the connection")
        authenticator.configure_curve(location=str(spectrad.directory))
        assert proxy.recv().startswith(b"spectrum\n")
        daemon.await_log("connected to")
        daemon.stop()
    finally:
        authenticator.stop()


@pytest.mark.parametrize(
    "bind, clients, key, complaint",
    [
        ("tcp://*:5555", "[alice.key]", "node.key_secret", None),
        ("tcp://*:5555", "[]", "node.key_secret", None),
        ("[{address: 'tcp://*:5555', curve: false}]", "[alice.key]", "node.key_secret", "allow_insecure"),
        ("[{address: 'tcp://*:5555', curve: 'SECRET'}]", "[alice.key]", "node.key_secret", "true or false"),
        ("tcp://*:5555", "", "node.key_secret", "publish.curve.clients: missing"),
        ("tcp://*:5555", "[alice.key]", "node.key", "holds no secret key"),
        ("tcp://*:5555", "[config.yaml]", "node.key_secret", "holds no public key"),
        ("tcp://*:5555", "[carol.key]", "node.key_secret", "config.yaml:5: publish.curve.clients[0]: cannot read"),
        ("tcp://*:5555", "[alice.key]", "'SECRET'", "give the path of a file"),
        ("tcp://*:5555", "[alice.key]", "cut.key_secret", "is damaged"),
        ("tcp://*:5555", "[alice.key]", "mixed.key_secret", "are not a pair"),
    ],
)
def test_check_judges_the_keys_and_never_shows_a_secret(spectrad, keys, bind, clients, key, complaint):
    public, secret = (key.decode() for key in keys("node"))
    text = (spectrad.directory / "node.key_secret").read_text()
    spectrad.config(text.replace(secret, secret[:-1]), "cut.key_secret")
    spectrad.config(text.replace(public, keys("bob")[0].decode()), "mixed.key_secret")
    path = spectrad.config(config(bind, clients, key).replace("SECRET", secret))
    result = spectrad("check", path, status=2 if complaint else 0)
    assert (complaint or "") in result.stderr
    assert secret[:20] not in result.stdout + result.stderr


def test_keys_from_pyzmq_and_from_a_windows_editor_are_read(spectrad, keys, tcp):
    zmq.auth.create_certificates(spectrad.directory, "carol")
    path = spectrad.directory / "node.key_secret"
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    address = tcp()
    daemon = spectrad.daemon(config(address, "carol.key"))
    assert spectrad("tap", address, "--key", "carol.key_secret", "--server-key", "node.key", "--count", 1).stdout
    assert keys("node")[1].decode()[:20] not in daemon.log
