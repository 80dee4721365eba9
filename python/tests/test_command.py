"""The command that comes with the package."""

import os
import signal
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
import tilt2048

SAMPLE = b"0 0 0 0 0 0 4 4 2 4 8 16 4 8 16 32 d 5 2 s 4 4 a 8 4 w 9 2"
STARTS = [[Path(sys.executable).with_name("tilt2048")], [sys.executable, "-m", "tilt2048"]]


@pytest.fixture(params=STARTS, ids=["script", "module"])
def start(request):
    return request.param


def run(words, **options):
    return subprocess.run(words, input=SAMPLE, capture_output=True, **options)


def test_output_and_statuses(start):
    assert run([*start, "replay"]).stdout == b"4 16 32 4 16 0 0 32 4 2 0 0 0 0 0 0\n"
    assert [run([*start, word]).returncode for word in ("replay", "verify", "--wrong")] == [0, 1, 2]
    assert b"Usage: tilt2048 " in run([*start, "--help"]).stdout
    assert run([*start, "--version"]).stdout.split() == [b"tilt2048", tilt2048.__version__.encode()]
    assert tilt2048.__version__ == version("tilt2048")


def test_a_file_name_need_not_be_text(start, tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9")
    path.write_bytes(SAMPLE)
    assert run([*start, "replay", path]).returncode == 0


def test_numpy_is_not_imported(start):
    imported = run([*start, "replay"], env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert b"tilt2048._native" in imported and b"numpy" not in imported


def test_another_module_that_is_run_gets_the_whole_package(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/__init__.py").write_text("from tilt2048 import replay, gym")
    (tmp_path / "mine/__main__.py").write_text("print('whole')")
    assert run([sys.executable, "-m", "mine", "tilt2048"], cwd=tmp_path).stdout == b"whole\n"


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGPIPE])
def test_a_signal_ends_it_quietly(start, ending):
    with subprocess.Popen(
        [*start, "generate", "--games", "999999"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        child.stdout.read(1)
        if ending == signal.SIGPIPE:
            child.stdout.close()
        else:
            child.send_signal(ending)
        assert (child.wait(), child.stderr.read()) == (-ending, b"")


def test_a_closed_stdout_does_not_spoil_a_record(start, tmp_path):
    words = ["play", "--size", "2x2", "--games", "3", "--json", "--record", tmp_path / "games"]
    assert run(["sh", "-c", 'exec "$@" >&-', "sh", *start, *words]).returncode == 0
    assert b"{" not in (tmp_path / "games").read_bytes()
