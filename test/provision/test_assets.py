import hashlib
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support.processes import ROOT, Started, run, t09, wait_for
from t09_sim.common.errors import T09Error
from t09_sim.common.files import sha256_of
from t09_sim.control.policies.agile_velocity import AGILE_VELOCITY
from t09_sim.provision.assets import AGILE, ROBOT
from t09_sim.provision.cache import cached_folder

CONTENT = b"weights" * 1000


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("T09_CACHE", str(tmp_path / "cache"))
    for name in ("T09_ASSETS", "AI4R_ASSETS"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "cache"


@pytest.fixture
def served(tmp_path, cache):
    (tmp_path / "file.pt").write_bytes(CONTENT)
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/file.pt"
        yield replace(AGILE, source=address, sha256=hashlib.sha256(CONTENT).hexdigest())
        server.shutdown()


def test_a_download_is_verified_kept_and_credited(served, tmp_path, capsys):
    folder = served.fetch()
    assert (folder / served.key_file).read_bytes() == CONTENT
    assert served.licence in capsys.readouterr().err
    (tmp_path / "file.pt").unlink()
    assert served.fetch() == folder


def test_the_open_agile_weights_come_with_their_licence_or_not_at_all(served, tmp_path):
    asset = replace(
        AGILE_VELOCITY,
        source=served.source,
        sha256=served.sha256,
        licence_source=served.source.replace("file.pt", "terms"),
        licence_sha256=hashlib.sha256(b"Apache").hexdigest(),
    )
    (tmp_path / "terms").write_bytes(b"a proxy's error page")
    with pytest.raises(T09Error, match="LICENCE has SHA-256"):
        asset.fetch()
    assert asset.find() is None
    (tmp_path / "terms").write_bytes(b"Apache")
    files = {file.name: file.read_bytes() for file in asset.fetch().iterdir()}
    assert files == {"unitree_g1_velocity_e2e.onnx": CONTENT, "LICENCE": b"Apache"}


def test_a_wheel_is_taken_by_its_hash_although_its_version_has_a_newer_build(
    cache, tmp_path, monkeypatch
):
    for build in ("0", "1"):
        with zipfile.ZipFile(tmp_path / f"robot-1.0-{build}-py3-none-any.whl", "w") as wheel:
            wheel.writestr("robot/build", build)
            wheel.writestr("robot-1.0.dist-info/METADATA", "Name: robot\nVersion: 1.0\n")
            wheel.writestr("robot-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\n")
    digests = {file.name: sha256_of(file) for file in sorted(tmp_path.glob("*.whl"))}
    links = (f'<a href="{name}#sha256={digest}">{name}</a>' for name, digest in digests.items())
    (tmp_path / "index.html").write_text("<!DOCTYPE html>" + "".join(links))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "index.html"))
    older = next(iter(digests.values()))
    asset = replace(
        ROBOT, source="robot==1.0", sha256=older, key_file="build", wheel_folder="robot/"
    )
    assert (asset.fetch() / "build").read_text() == "0"


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda file: file.write_bytes(CONTENT[:-1]), "SHA-256"),
        (lambda file: file.unlink(), "404.*\n.*T09_ASSETS"),
    ],
)
def test_a_bad_download_leaves_nothing(served, tmp_path, cache, damage, cause):
    damage(tmp_path / "file.pt")
    with pytest.raises(T09Error, match=cause):
        served.fetch()
    assert [path for path in cache.iterdir() if path.is_dir()] == []


def test_supplied_folders_come_first(served, tmp_path, monkeypatch):
    served.fetch()
    (tmp_path / "mine/agile").mkdir(parents=True)
    (tmp_path / "mine/agile" / served.key_file).touch()
    monkeypatch.setenv("T09_ASSETS", f"{tmp_path / 'empty'}:{tmp_path / 'mine'}")
    assert served.fetch() == tmp_path / "mine/agile"


def test_a_killed_build_is_redone_once_by_concurrent_runs(cache):
    script = (
        "import time, t09_sim.provision.cache as c; c.cached_folder('x', lambda f: [(f / "
        "'half').touch(), time.sleep(99)])"
    )
    builds = []
    with Started([sys.executable, "-c", script]) as first, ThreadPoolExecutor(3) as pool:
        wait_for((cache / "x.partial/half").exists)
        jobs = [pool.submit(cached_folder, "x", builds.append) for _ in range(3)]
        first.process.kill()
        assert {job.result() for job in jobs} == {cache / "x"}
    assert (len(builds), list((cache / "x").iterdir())) == (1, [])


def test_the_doctor_names_each_lack_with_its_cure():
    assert "FAIL" not in t09("doctor", "--offline").stdout
    broken = {
        "CXX": "no-such-compiler",
        "__EGL_VENDOR_LIBRARY_FILENAMES": "/none",
        "ROS_DISTRO": "humble",
    }
    failures = [
        line
        for line in t09("doctor", "--offline", env=broken, status=1).stdout.splitlines()
        if "FAIL" in line
    ]
    for line, cure in zip(failures, ("build-essential", "libegl1", "humble"), strict=True):
        assert cure in line


@pytest.mark.slow
def test_a_run_without_opengl_names_the_cure(tmp_path):
    done = t09(
        "demo",
        "--policy=holosoma",
        "--out",
        tmp_path,
        env={"__EGL_VENDOR_LIBRARY_FILENAMES": "/none"},
        status=1,
    )
    assert "libegl1" in done.stdout + done.stderr


def test_the_script_refuses_a_wrong_python_and_spares_a_users_environment(tmp_path):
    run(
        [
            "cp",
            "-r",
            *(ROOT / name for name in ("t09", "t09_msgs", "requirements", "setup.py")),
            tmp_path,
        ]
    )
    assert (
        "not a Python 3.12"
        in run([tmp_path / "t09", "doctor"], status=1, env={"T09_PYTHON": "/bin/false"}).stderr
    )
    (tmp_path / ".venv").mkdir(exist_ok=True)
    (tmp_path / ".venv/pyvenv.cfg").touch()
    assert "did not make" in run([tmp_path / "t09", "doctor"], status=1).stderr
    assert (tmp_path / ".venv/pyvenv.cfg").exists()
