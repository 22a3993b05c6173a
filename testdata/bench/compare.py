"""Prints etl's cost beside its peers': compare.py SCRATCH_FOLDER. The script run calls it."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
LAKE = Path("lake")


class Cost(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    peak_mib: float


def measure(*command: object, runs: int = 3, fresh_lake: bool = False) -> Cost:
    """Returns the median of each figure."""
    samples = []
    for _ in range(runs):
        if fresh_lake:
            shutil.rmtree(LAKE, ignore_errors=True)
        began = time.monotonic()
        timed = ["/usr/bin/time", "-f", "%U %S %M", *map(str, command)]
        done = subprocess.run(timed, check=True, text=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        user, system, peak_kib = map(float, done.stderr.split()[-3:])
        samples.append(Cost(time.monotonic() - began, user + system, peak_kib / 1024))
    return Cost(*map(statistics.median, zip(*samples)))


def generate(kind: str, folder: str, jobs: int, *flags: str) -> int:
    """Writes an archive and returns its size in bytes."""
    totals = subprocess.check_output([sys.executable, "-B", HERE / "gen.py", kind, folder, "--jobs", str(jobs), *flags])
    return int(json.loads(totals)["bytes"])


def race(kind: str, jobs: int, *peer: object) -> None:
    size_bytes = generate(kind, kind, jobs)
    ours = measure("etl", "run", kind, fresh_lake=True)
    lake_bytes = sum(file.stat().st_size for file in LAKE.rglob("*.parquet"))
    zstd = measure("sh", "-c", f"find {kind} -type f -print0 | sort -z | xargs -0 cat | zstd -1 -q >logs.zst")
    print(
        f"{kind}: {size_bytes / 1e6:.0f} MB, {size_bytes / 1e6 / ours.cpu_seconds:.0f} MB per CPU second, "
        f"peer {measure(*peer).cpu_seconds / ours.cpu_seconds:.1f} times our CPU, "
        f"{ours.cpu_seconds / zstd.cpu_seconds:.1f} times zstd -1, peak {ours.peak_mib:.0f} MiB, "
        f"{lake_bytes / jobs:.0f} lake bytes per job, {lake_bytes / Path('logs.zst').stat().st_size:.2f} times the logs under zstd -1"
    )
    shutil.rmtree(kind)


def scale() -> None:
    one_file = "--start", "2024-12-01", "--end", "2024-12-20", "--files", "1"
    generate("condor", "small", 40_000, *one_file)
    generate("condor", "large", 400_000, *one_file)
    one, two = (measure("etl", "run", "small", "--workers", workers, fresh_lake=True) for workers in (1, 2))
    large = measure("etl", "run", "large", "--workers", 2, runs=1, fresh_lake=True)
    print(f"two workers: {two.cpu_seconds / two.wall_seconds:.2f} cores busy, {two.cpu_seconds / one.cpu_seconds:.2f} times the CPU of one")
    # By Amdahl's law, two workers take (1 + serial share) / 2 of the time that their work takes on one core.
    print(
        f"serial share: {2 * two.wall_seconds / two.cpu_seconds - 1:.0%}, and {2 * large.wall_seconds / large.cpu_seconds - 1:.0%} at ten times"
    )
    print(f"ten times the input: {large.cpu_seconds / two.cpu_seconds:.1f} times the CPU, peak {large.peak_mib:.0f} MiB")
    shutil.rmtree("large")


def spread() -> None:
    generate("condor", "pool", 390_000, "--start", "2024-11-20", "--end", "2025-02-10", "--files", "400")
    ordinary = measure("etl", "run", "pool", "--workers", 2, runs=1, fresh_lake=True)
    tasks = measure("sh", "-c", "exec etl run pool --spread local --tasks 32 --json >summary.json", runs=1, fresh_lake=True)
    summary = json.loads(Path("summary.json").read_text())
    longest_seconds = summary["coordinator_cpu_seconds"] + sum(wave["longest_cpu_seconds"] for wave in summary["waves"])
    print(
        f"32 tasks: {ordinary.cpu_seconds / longest_seconds:.1f} times as fast as one core, "
        f"for {tasks.cpu_seconds / ordinary.cpu_seconds:.2f} times the CPU, peak {tasks.peak_mib:.0f} MiB in one process"
    )
    shutil.rmtree("pool")


def nights() -> None:
    generate("sacct", "year", 365_000, "--start", "2024-01-01", "--end", "2024-12-31")
    late = [file.rename(file.name) for file in sorted(Path("year").iterdir()) if file.name >= "sacct-2024-12-30"]
    year = measure("etl", "run", "year", runs=1, fresh_lake=True)
    late[0].rename("year" / late[0])
    print(f"one more day: {measure('etl', 'run', 'year', runs=1).cpu_seconds / year.cpu_seconds:.1%} of the CPU of loading the year")

    generate("snapshots", "many", 100_000)
    time.sleep(2.1)  # etl looks again at files that are younger than this.
    measure("etl", "run", "many", runs=1, fresh_lake=True)
    idle, find = measure("etl", "run", "many"), measure("find", "many", "-type", "f", "-printf", "%s %T@\n")
    print(f"idle night, 100,000 files: {idle.wall_seconds / find.wall_seconds:.1f} times the time of find")


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    os.environ.update(TZ="UTC", CONDOR_CONFIG="/dev/null")
    race("condor", 50_000, sys.executable, HERE / "peers.py", "condor", "condor")
    race("sacct", 130_000, "duckdb", "-f", HERE / "sacct.sql")
    race("snapshots", 15_000, sys.executable, HERE / "peers.py", "snapshots", "snapshots")
    scale()
    spread()
    nights()
