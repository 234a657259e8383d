"""Starts the programs that are measured, and reads their figures. Shared by compare and growth."""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
JMH_JAR = ROOT / "benchmarks/target/twinwire-benchmarks.jar"
CLI_JAR = ROOT / "cli/target/twinwire-cli.jar"
UCX_VERSION = "1.22"
IN_GUEST = "RXE_ADDR" in os.environ
TIMEOUT_S = 300
GUEST_WARM_UP_S = 150
# A pinned JVM sees one CPU, and would choose another collector than it does on any real host.
TWO_CPUS = "-XX:ActiveProcessorCount=2"

TCP = {"UCX_TLS": "tcp", "UCX_NET_DEVICES": "lo"}
SM = {"UCX_TLS": "sm"}
RXE = {"UCX_TLS": "rc_verbs,ud_verbs", "UCX_NET_DEVICES": "rxe0:1"}


class Failure(Exception):
    """Ends the script with a message and no stack trace."""


def note(text):
    print(text, file=sys.stderr, flush=True)


def run(command, env=None, timeout=TIMEOUT_S):
    """Runs a program to its end and returns its standard output."""
    command = [str(word) for word in command]
    try:
        done = subprocess.run(command, env={**os.environ, **(env or {})}, cwd=ROOT, text=True,
                              stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failure(str(error)) from error
    if done.returncode:
        raise Failure(f"{' '.join(command)} ended with {done.returncode}:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def jdk():
    return Path(run([ROOT / "scripts/find-jdk"]).strip())


def build():
    """Builds the command line and the benchmarks if a source is newer than they are."""
    sources = [ROOT / "pom.xml", *ROOT.glob("*/pom.xml"), *ROOT.glob("*/src/main/**/*")]
    newest = max(source.stat().st_mtime for source in sources)
    if any(not jar.exists() or jar.stat().st_mtime < newest for jar in (CLI_JAR, JMH_JAR)):
        note("building")
        run(["mvn", "--batch-mode", "--quiet", "-Dquick", "-Dmaven.test.skip", "-pl", "cli,benchmarks", "-am", "package"],
            {"JAVA_HOME": str(jdk())}, timeout=900)


def install_ucx():
    """Returns the path of ucx_perftest, which is installed into the user's cache the first time."""
    if "UCX_PERFTEST" in os.environ:
        return Path(os.environ["UCX_PERFTEST"])
    prefix = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / f"twinwire/ucx-{UCX_VERSION}"
    program = prefix / "bin/ucx_perftest"
    if not program.exists():
        if not shutil.which("micromamba"):
            raise Failure(f"UCX {UCX_VERSION} is installed from conda-forge with micromamba, which is not on PATH. "
                          "Install micromamba, or set UCX_PERFTEST to a ucx_perftest of that version.")
        note(f"installing UCX {UCX_VERSION} into {prefix}")
        run(["micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--override-channels",
             "--channel", "conda-forge", f"ucx={UCX_VERSION}"], timeout=900)
    return program


def pins():
    """Returns what to put before a server's command and its client's: a CPU of its own for each, for every contender."""
    cpus = sorted(os.sched_getaffinity(0))
    if len(cpus) < 2:
        raise Failure("this row needs two CPUs")
    return [["taskset", "--cpu-list", cpu] for cpu in cpus[:2]]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_listening(port):
    """Asks the kernel, because these servers would take a trial connection for their client."""
    tables = [Path("/proc/net", name) for name in ("tcp", "tcp6")]
    rows = [line.split() for table in tables if table.exists() for line in table.read_text().splitlines()[1:]]
    return any(row[1].endswith(f":{port:04X}") and row[3] == "0A" for row in rows)


@contextlib.contextmanager
def started(command, env=None, **streams):
    """A program that does not outlive the block."""
    with subprocess.Popen([str(word) for word in command], env={**os.environ, **(env or {})}, cwd=ROOT, text=True,
                          **streams) as process:
        try:
            yield process
            process.wait(TIMEOUT_S)
        finally:
            process.kill()


def pair(server, client, port, env=None):
    """Runs a server and its client, and returns the client's output."""
    server_cpu, client_cpu = pins()
    with started([*server_cpu, *server], env, stdout=subprocess.DEVNULL) as process:
        deadline = time.monotonic() + TIMEOUT_S
        while not is_listening(port):
            if process.poll() is not None or time.monotonic() > deadline:
                raise Failure(f"{server[0]} did not listen on port {port}")
            time.sleep(0.05)
        return run([*client_cpu, *client], env)


def ucx(test, size, iterations, env, options=()):
    """Runs ucx_perftest; returns its figures under the keys of `twinwire perf --json`."""
    program = install_ucx()
    options = ["-t", test, "-s", size, "-n", iterations, "-w", max(2, iterations // 10), "-f", "-v", *options]
    if env["UCX_TLS"] == "self":
        output = run([program, "-l", *options], env)
    else:
        port = free_port()
        output = pair([program, "-p", port], [program, "127.0.0.1", "-p", port, *options], port, env)
    rows = [line.split(",") for line in output.splitlines() if line.lstrip()[:1].isdigit()]
    if not rows:
        raise Failure(f"ucx_perftest printed no figures:\n{output[-2000:]}")
    _, p50, _, _, _, mib, _, rate = map(float, rows[-1])
    return {"p50_us": p50, "mib_per_s": mib, "messages_per_s": rate, "ns": 1e9 / rate}


def ib_write_bw(size, iterations):
    port = free_port()
    command = ["ib_write_bw", "-d", "rxe0", "-x", "1", "-F", "-p", port, "-s", size, "-n", iterations, "-t", "32"]
    rows = [line.split() for line in pair(command, [*command, "127.0.0.1"], port).splitlines()]
    return {"mib_per_s": float(next(row[3] for row in rows if row[:1] == [str(size)]))}


def bare_nio(test):
    port = free_port()
    java = [jdk() / "bin/java", TWO_CPUS, "-cp", JMH_JAR, "dev.twinwire.benchmarks.BareSockets"]
    value = float(pair([*java, "server", test, port], [*java, "client", test, port], port))
    return {"p50_us" if test == "latency" else "mib_per_s": value}


def turns(client, name):
    """For a program that measures once, and again for each line of its input."""
    def read():
        figures = client.stdout.readline()
        if not figures:
            raise Failure(f"{name} ended with {client.wait()}")
        return json.loads(figures)

    def again():
        # If it has died, read says how.
        with contextlib.suppress(BrokenPipeError):
            os.write(client.stdin.fileno(), b"\n")
        return read()

    yield read(), again
    client.stdin.close()


@contextlib.contextmanager
def warm_twinwire(backend, test, *options):
    """Starts both ends of `twinwire perf`; yields its first figures and a function that measures again."""
    command = [ROOT / "twinwire", "perf", test, "--backend", backend, "--json"]
    env = {"TWINWIRE_NO_BUILD": "1"}
    # Calls have many threads, which share both CPUs as those of their peer do.
    server_cpu, client_cpu = ([], []) if test == "call" else pins()
    if server_cpu:
        env["TWINWIRE_JAVA_OPTS"] = TWO_CPUS
    if IN_GUEST:
        options = (*options, "--warmup", f"{GUEST_WARM_UP_S}s")
    with started([*server_cpu, *command, "--listen", 0], env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as server:
        said = []
        for line in server.stderr:
            if line.startswith("listening on "):
                break
            said.append(line)
        else:
            raise Failure("".join(said))
        with started([*client_cpu, *command, *options, "--repeat", "--connect", line.split()[-1]], env,
                     stdin=subprocess.PIPE, stdout=subprocess.PIPE) as client:
            yield from turns(client, f"twinwire perf {test}")


@contextlib.contextmanager
def warm_sockets(size, callers):
    """Like warm_twinwire, for gets over blocking sockets."""
    java = [jdk() / "bin/java", "-cp", JMH_JAR, "dev.twinwire.benchmarks.SocketGets"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with started([*java, "server"], **pipes) as server:
        with started([*java, "client", server.stdout.readline().strip(), size, callers], **pipes) as client:
            yield from turns(client, "SocketGets")
        server.stdin.close()


def twinwire(backend, test, *options):
    """One measurement by two new processes."""
    with warm_twinwire(backend, test, *options) as (figures, _):
        return figures


def jmh(pattern, *options):
    """Runs JMH; returns for each benchmark and choice of parameters its name, parameters, score and allocation."""
    with tempfile.NamedTemporaryFile("r") as file:
        run([jdk() / "bin/java", "-jar", JMH_JAR, pattern, "-foe", "true", "-prof", "gc", "-rf", "json", "-rff", file.name,
             *options])
        return [{"name": result["benchmark"].rsplit(".", 1)[1],
                 "params": result.get("params", {}),
                 "score": result["primaryMetric"]["scorePercentiles"]["50.0"],
                 "heap_bytes_per_op": result["secondaryMetrics"]["gc.alloc.rate.norm"]["score"]}
                for result in json.load(file)]


def main(body):
    # Leaving by an exception ends the programs that were started, which would otherwise go on polling.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    try:
        body()
    except Failure as failure:
        note(f"{Path(sys.argv[0]).name}: {failure}")
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
