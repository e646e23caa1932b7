# REQUIRES: slurm
# RUN: unshare --net %pytest %s
"""The job-array example runs on a real single-node Slurm.

It needs root, BENCH_TEST_SLURM=1, and Debian's iproute2, slurmctld, slurmd and slurm-client. The
daemons have no authentication, so they run in a network namespace that has only loopback.
"""

import os
import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
from harness import EXAMPLES_DIR, FAKE_CLOCK, get_stdout, write_file
from sshd import wait_until
from suite_cases import write_suite


@pytest.fixture
def cluster():
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    # Slurm resolves names with AI_ADDRCONFIG, for which 127.0.0.1 alone does not count.
    subprocess.run(["ip", "address", "add", "127.0.0.2/8", "dev", "lo"], check=True)
    directory, host = Path.cwd(), socket.gethostname().split(".")[0]
    settings = f"""ClusterName=test
        SlurmctldHost={host}(127.0.0.1)
        AuthType=auth/none
        CredType=cred/none
        SlurmUser=root
        ProctrackType=proctrack/linuxproc
        StateSaveLocation={directory}/state
        SlurmdSpoolDir={directory}/spool
        SlurmctldPidFile={directory}/slurmctld.pid
        SlurmdPidFile={directory}/slurmd.pid
        NodeName={host} NodeAddr=127.0.0.1 CPUs=1
        PartitionName=all Nodes={host} Default=YES
    """
    os.environ["SLURM_CONF"] = str(write_file("slurm.conf", settings))
    with ExitStack() as daemons:
        for program in ("slurmctld", "slurmd"):
            daemon = daemons.enter_context(subprocess.Popen([f"/usr/sbin/{program}", "-D"]))
            daemons.callback(daemon.terminate)
        wait_until(lambda: "idle" in subprocess.getoutput("sinfo --noheader --format=%T"))
        yield


def test_job_array_gives_the_report_of_one_run(cluster):
    write_suite("old", dict.fromkeys("abcde", 100))
    write_suite("new", dict.fromkeys("abcde", 100) | {"b": 103, "c": 50})
    options = ["new", "--baseline=old", FAKE_CLOCK, "--max-slowdown=2"]
    command = [EXAMPLES_DIR / "kernel-suite/slurm-suite", "3", "shards", *options]
    process = subprocess.run(command, stdout=subprocess.PIPE, text=True, timeout=120)
    assert process.returncode == 2 and len(list(Path("shards").glob("*.blob"))) == 3
    assert process.stdout == get_stdout(*options, "--format=markdown", status=2)
