"""A real SLURM that lives in a temporary folder for the length of a test file.

One node runs on the machine's loopback and needs no privileges. Several nodes need Open MPI's TCP
transport, which listens on every interface, so they run in a network namespace that has only loopback. Each
also gets a host name of its own, from which Open MPI names its shared memory.
"""

import contextlib
import ctypes
import getpass
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

PATH = os.environ["PATH"] + ":/usr/sbin"
PR_SET_CHILD_SUBREAPER = 36
PROGRAMS = ["slurmctld", "slurmd", "sbatch", "srun", "munged", "mungekey"]


def missing_programs():
    return [name for name in PROGRAMS if not shutil.which(name, path=PATH)]


def can_isolate():
    if not shutil.which("ip", path=PATH):
        return False
    return subprocess.run(["unshare", "--net", "--uts", "true"], capture_output=True).returncode == 0


def host_is_loopback():
    """SLURM's daemons listen on the address that the host name resolves to."""
    try:
        return socket.gethostbyname(socket.gethostname()).startswith("127.")
    except OSError:
        return False


def wait_until(condition, what, timeout_s=120):
    deadline = time.monotonic() + timeout_s
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout_s} s for {what}")
        time.sleep(0.2)


def children():
    found = set()
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            if int(stat.read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                found.add(int(stat.parent.name))
    return found


def free_ports(count):
    with contextlib.ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


class Cluster:
    """Each node claims 8 CPUs and 2 GPUs, whatever the machine has."""

    def __init__(self, nodes, mpi_default, isolated):
        self.nodes = [f"node{number + 1}" for number in range(nodes)]
        self.mpi_default = mpi_default
        self.isolated = isolated
        self.daemons = []
        self.earlier_children = children()
        self.enter = []
        # munged checks the permissions of every ancestor of its files.
        self.folder = Path(tempfile.mkdtemp(prefix="fftbench-slurm-", dir="/tmp"))
        self.folder.chmod(0o755)
        inherited = ("SLURM_", "SBATCH_", "SRUN_", "SQUEUE_", "OMPI_", "PMIX_")
        self.environment = {key: value for key, value in os.environ.items() if not key.startswith(inherited)}
        self.environment.update(
            PATH=PATH,
            SLURM_CONF=str(self.folder / "slurm.conf"),
            OMPI_MCA_pml="ob1",
            OMPI_MCA_btl="self,vader,tcp" if self.isolated else "self,vader",
            OMPI_MCA_btl_tcp_if_include="lo",
            OMPI_MCA_mpi_yield_when_idle="1",
        )

    def run(self, *command, cwd=None, env=None, timeout_s=180):
        return subprocess.run(
            [*self.enter, *map(str, command)],
            cwd=cwd,
            env={**self.environment, **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=timeout_s,
        )

    def wait_for_jobs(self):
        wait_until(lambda: not self.run("squeue", "--noheader").stdout, "the queue to empty", 300)

    def start(self):
        # Steps detach from slurmd. This makes them our children, so that none outlives the cluster.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        if self.isolated:
            self._make_network()
        self._write_configuration()
        key, munge_socket = self.folder / "munge.key", self.folder / "munge.socket"
        self.run("mungekey", "--create", f"--keyfile={key}").check_returncode()
        files = [f"--{name}-file={self.folder}/munge.{name}" for name in ("key", "pid", "seed")]
        self._spawn("munged", "munged", "--foreground", f"--socket={munge_socket}", *files)
        wait_until(munge_socket.exists, "munged")
        self._spawn("slurmctld", "slurmctld", "-D", "-c")
        for node in self.nodes:
            (self.folder / f"tmp-{node}").mkdir()
            rename = ["unshare", "--uts", "sh", "-c", f'hostname {node} && exec "$@"', "sh"]
            self._spawn(node, *(rename if self.isolated else []), "slurmd", "-D", "-N", node)
        idle = [str(len(self.nodes)), "idle"]
        wait_until(lambda: self.run("sinfo", "-h", "-o", "%D %t").stdout.split() == idle, "idle nodes", 60)

    def stop(self):
        with contextlib.suppress(subprocess.TimeoutExpired, TimeoutError):
            self.run("scancel", "--partition=test", timeout_s=5)
            wait_until(lambda: not self.run("squeue", "-h", timeout_s=5).stdout, "jobs to end", 10)
        for daemon in reversed(self.daemons):
            daemon.kill()
            daemon.wait()
        while orphans := children() - self.earlier_children:
            for orphan in orphans:
                os.kill(orphan, signal.SIGKILL)
                os.waitpid(orphan, 0)
        shutil.rmtree(self.folder, ignore_errors=True)

    def logs(self):
        return "\n".join(f"{log.name}:\n{log.read_text()[-2000:]}" for log in self.folder.glob("*.log"))

    def _spawn(self, name, *command):
        with open(self.folder / f"{name}.log", "w") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self.daemons.append(subprocess.Popen([*self.enter, *command], env=self.environment, **streams))

    def _make_network(self):
        # Without a second address, getaddrinfo takes the machine to have no IPv4.
        ready = self.folder / "network-ready"
        script = f"ip link set lo up; ip addr add 127.0.0.2/8 dev lo; hostname localhost; touch {ready}"
        self._spawn("network", "unshare", "--net", "--uts", "sh", "-ec", f"{script}; exec sleep 3600")
        wait_until(ready.exists, "the network namespace", 20)
        self.enter = ["nsenter", f"--target={self.daemons[0].pid}", "--net", "--uts"]

    def _write_configuration(self):
        host = "localhost" if self.isolated else socket.gethostname().split(".")[0]
        address = socket.gethostbyname("localhost" if self.isolated else socket.gethostname())
        controller_port, *ports = free_ports(1 + len(self.nodes))
        settings = {
            "ClusterName": "test",
            "SlurmctldHost": f"{host}({address})",
            "SlurmctldPort": controller_port,
            "SlurmUser": getpass.getuser(),
            "SlurmdUser": getpass.getuser(),
            "AuthInfo": f"socket={self.folder}/munge.socket",
            "StateSaveLocation": self.folder / "state",
            "SlurmdSpoolDir": self.folder / "spool-%n",
            "TmpFS": self.folder / "tmp-%n",
            "SlurmctldPidFile": self.folder / "slurmctld.pid",
            "SlurmdPidFile": self.folder / "slurmd-%n.pid",
            "MailProg": "/bin/true",
            "ProctrackType": "proctrack/linuxproc",
            "TaskPlugin": "task/none",
            "SelectType": "select/cons_tres",
            "SelectTypeParameters": "CR_CPU",
            "SlurmdParameters": "config_overrides",
            "SchedulerParameters": "batch_sched_delay=0,sched_interval=1,sched_min_interval=0",
            "EnforcePartLimits": "ALL",
            "KillWait": 2,
            "MessageTimeout": 30,
            "GresTypes": "gpu",
            "MpiDefault": self.mpi_default,
        }
        if not self.isolated:
            settings["CommunicationParameters"] = "NoCtldInAddrAny,NoInAddrAny"
        lines = [f"{key}={value}" for key, value in settings.items()]
        for node, port in zip(self.nodes, ports):
            place = f"NodeHostname={node if self.isolated else host} NodeAddr={address} Port={port}"
            lines.append(f"NodeName={node} {place} CPUs=8 RealMemory=4096 Gres=gpu:2")
        lines.append("PartitionName=test Nodes=ALL Default=YES State=UP")
        (self.folder / "state").mkdir()
        (self.folder / "slurm.conf").write_text("\n".join(lines) + "\n")
        (self.folder / "gres.conf").write_text("Name=gpu File=/dev/null\nName=gpu File=/dev/zero\n")
