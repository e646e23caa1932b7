# RUN: %pytest %s
"""--remote works against a real sshd on loopback."""

import fcntl
import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import sshd
from harness import (
    BUILD_DIR,
    INPUTS_DIR,
    SINGLE_CALL,
    assert_close,
    get_error,
    get_outputs,
    get_report,
    get_results,
    get_stdout,
    run_bench_opt,
    write_file,
)
from weight_models import compute_layers, create_layers, create_weights, list_weight_files

REMOTE = "--remote=box"
MLP = INPUTS_DIR / "mlp.mlir"
RUNNER_BLOCK_COUNT = (BUILD_DIR / "bin/bench-run").stat().st_size // 512 + 8
FORCED_COMMANDS = {
    "banner": "printf 'Welcome'; exec sh",
    "full": "ulimit -f 8; exec sh",
    "nearly-full": f"ulimit -f {RUNNER_BLOCK_COUNT}; exec sh",
    "riscv": "uname() { echo riscv64; }; export -f uname; exec bash",
}
TENSOR = "tensor<?xf32>"
DOUBLE = f"""func.func @f(%x: {TENSOR}) -> {TENSOR} {{
  %y = arith.addf %x, %x : {TENSOR}
  return %y : {TENSOR}
}}"""


@pytest.fixture(scope="module", autouse=True)
def server_log(tmp_path_factory):
    """Starts the server. It is autouse so that no test can run an `ssh` without the wrapper."""
    with sshd.start_server(tmp_path_factory.getbasetemp() / "ssh", FORCED_COMMANDS) as log:
        yield log


@pytest.fixture
def remote_cache(server_log):
    return server_log.parent / "remote 'cache'/bench-opt-remote"


@pytest.fixture
def special_directory(tmp_path):
    """Returns a directory whose name contains shell metacharacters."""
    directory = tmp_path / "a 'b' $(touch injected) \"c\""
    directory.mkdir()
    yield directory
    assert not list(tmp_path.parent.rglob("injected"))


def get_inodes(remote_cache):
    return {file.name: file.stat().st_ino for file in remote_cache.iterdir()}


def get_runner_commands(remote_cache):
    """Returns the command lines of the processes whose working directory is `remote_cache`."""
    command_lines = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "cwd").readlink() == remote_cache:
                command_lines.append((process / "cmdline").read_text())
        except OSError:
            pass
    return command_lines


def test_full_remote_disk(remote_cache):
    shutil.rmtree(remote_cache, ignore_errors=True)
    error = get_error(MLP, "--remote=full")
    assert "on 'full': its disk is full" in error and get_inodes(remote_cache) == {}, error


def test_uploads_are_private_and_reused(remote_cache):
    [result] = get_results(MLP, REMOTE, *SINGLE_CALL, "--instrument-nodes")
    assert result["remote"] == "box" and len(result["nodes"]) > 2, result
    assert remote_cache.stat().st_mode & 0o777 == 0o700
    assert all(file.stat().st_mode & 0o077 == 0 for file in remote_cache.iterdir())
    uploaded = get_inodes(remote_cache)
    # Without --no-roofline, the peaks could be measured again, which uploads a new library.
    assert "on box" in get_stdout(MLP, REMOTE, *SINGLE_CALL, "--instrument-nodes", "--no-roofline")
    assert get_inodes(remote_cache) == uploaded


def test_outputs_match_local_outputs():
    assert_close(get_outputs(MLP, "--remote=banner"), get_outputs(MLP))
    assert_close(
        get_outputs(INPUTS_DIR / "dot.mlir", REMOTE, "--device=cuda"),
        get_outputs(INPUTS_DIR / "dot.mlir"),
    )


def test_explanation():
    [result] = get_results(MLP, REMOTE, "--explain", "--no-roofline", *SINGLE_CALL)
    assert result["code"]["hot_loop"]["iterations"] > 0 and result["code"]["notes"] == []


def test_expired_files_are_removed(remote_cache):
    remote_cache.mkdir(mode=0o700, parents=True, exist_ok=True)
    expired, recent = (
        write_file(remote_cache / "expired", ""),
        write_file(remote_cache / "recent", ""),
    )
    two_days_ago = time.time() - 2 * 24 * 3600
    os.utime(expired, (two_days_ago, two_days_ago))
    run_bench_opt(MLP, REMOTE, *SINGLE_CALL)
    assert not expired.exists()
    recent.unlink()


def test_only_the_remote_lock_is_exclusive(remote_cache):
    remote_cache.mkdir(mode=0o700, parents=True, exist_ok=True)
    local_path = Path("lock")
    environment = {"BENCH_OPT_LOCK": str(local_path), "BENCH_OPT_LOCK_TIMEOUT": "0.1"}
    with mock.patch.dict(os.environ, environment), local_path.open("w") as local_lock:
        fcntl.flock(local_lock, fcntl.LOCK_SH)
        run_bench_opt(MLP, REMOTE, *SINGLE_CALL)
        remote_lock = os.open(remote_cache, os.O_RDONLY)
        fcntl.flock(remote_lock, fcntl.LOCK_EX)
        error = get_error(MLP, REMOTE, *SINGLE_CALL)
        os.close(remote_lock)
    assert f"the remote lock is held by pid {os.getpid()}" in error, error
    assert "timed out after 0.1 s waiting for the lock on 'box'" in error, error


def test_sweep_uses_one_connection(server_log):
    login_count = server_log.read_text().count("Accepted")
    sweep = [
        INPUTS_DIR / "matmul-dynamic.mlir",
        REMOTE,
        "--dim=all=4,8",
        "--baseline-schedule=none",
    ]
    report = get_report(*sweep, "--repeat=6", "--instrument-nodes")
    assert [c["outputs"] for c in report["comparisons"] if c["paired"]] == ["match", "match"]
    assert server_log.read_text().count("Accepted") == login_count + 1


def test_input_upload_is_atomic(remote_cache, special_directory):
    model = write_file(special_directory / "-m.mlir", DOUBLE)
    x = np.arange(1 << 20, dtype=np.float32)
    np.save(special_directory / "x.npy", x)
    option = f"--input=0=@{special_directory}/x.npy"
    error = get_error(model, option, "--remote=nearly-full")
    assert "on 'nearly-full': File too large" in error, error
    assert not any(name.startswith("partial") for name in get_inodes(remote_cache))
    assert_close(get_outputs(model, option, REMOTE), {"result0": 2 * x})


def test_kernel_library_refers_to_no_local_path(remote_cache, special_directory):
    model = """func.func private @count_call() -> i64
      func.func @f() -> i64 { %n = call @count_call() : () -> i64
        return %n : i64 }"""
    hooks = shutil.copy(BUILD_DIR / "lib/libTestHooks.so", special_directory)
    actual = get_results("-", REMOTE, *SINGLE_CALL, f"--shared-libs={hooks}", text=model)[0][
        "status"
    ]
    assert actual == "ok"
    assert not any(
        b"libTestHooks.so\0" in file.read_bytes()[:4096] for file in remote_cache.iterdir()
    )


def test_crash_and_timeout():
    assert "SIG" in get_error(INPUTS_DIR / "crashes.mlir", REMOTE, status=3)
    assert "timed out" in get_error(INPUTS_DIR / "hangs.mlir", REMOTE, "--timeout=0.2", status=3)


def test_connection_errors(tmp_path):
    for host, cause in {
        "closed-port": "Connection refused",
        "unauthorized": "Permission denied",
        f"-oProxyCommand=touch {tmp_path}/injected": "invalid",
        f"a b';touch {tmp_path}/injected'": "",
    }.items():
        error = get_error(MLP, f"--remote={host}")
        assert cause in error and f"ssh could not open a shell on '{host}'" in error, error
    assert not list(tmp_path.parent.rglob("injected"))


def test_unsupported_remote_architecture():
    assert "'riscv64-riscv64' is not supported" in get_error(MLP, "--remote=riscv")
    assert "but --target is aarch64" in get_error(MLP, REMOTE, "--target=aarch64")


def test_lost_connection_keeps_the_samples(server_log, remote_cache, special_directory):
    model = write_file(special_directory / "-m.mlir", DOUBLE)
    options = ["--repeat=1000000000", "--number=1", "--cooldown-interval-ms=0.1", "--format=json"]
    command = ["bench-opt", model, "--dim=all=8,16", REMOTE, "--blob=truncated.blob", *options]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def count_bytes_read():
        return int(Path(f"/proc/{process.pid}/io").read_text().split()[1])

    try:
        sshd.wait_until(
            lambda: any("--argument" in line for line in get_runner_commands(remote_cache))
        )
        # 20 kB is far more than the handshake, so samples have arrived.
        initial_byte_count = count_bytes_read()
        sshd.wait_until(lambda: count_bytes_read() > initial_byte_count + 20_000)
    finally:
        os.kill(int((server_log.parent / "client").read_text()), signal.SIGKILL)
    text, error = process.communicate()
    first, second = json.loads(text)["results"]
    assert process.returncode == 1 and "lost its connection to box" in error, error
    assert first["status"] == "incomplete" and len(first["time"]["samples"]) > 100, first
    assert second["status"] == "incomplete" and not second["time"]["samples"], second
    assert get_stdout("--decode", "truncated.blob", "--format=json", status=1) == text
    sshd.wait_until(lambda: not get_runner_commands(remote_cache))


def test_only_an_edited_weight_is_uploaded_again(remote_cache):
    def run_model(op):
        text = create_layers(weights, op)
        actual = get_outputs("-", REMOTE, "--input=0=1", text=text)["result0"]
        assert (actual == compute_layers(weights, op)).all()
        return list_weight_files(remote_cache)

    weights = create_weights(3)
    files = run_model("addi")
    assert len(files) == 3 and run_model("muli") == files
    weights[0][0, 0] += 1
    assert len(run_model("muli") - files) == 1
