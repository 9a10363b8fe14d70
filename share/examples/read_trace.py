#!/usr/bin/env python3
"""Prints where a process's main thread spent its CPU time. Usage: read_trace.py rank-0.h5"""

import sys
from collections import defaultdict

import h5py

NO_ROW = 2**32 - 1
RUNNING = 0


def self_seconds(trace: h5py.Group) -> dict[str, float]:
    """CPU seconds by the function, or the MPI or BLAS routine, in which each sample ended."""
    if "samples" not in trace:  # a table with no rows is left out
        return {}
    nodes = trace["nodes"][:]
    locations = trace["locations"][:]
    seconds: dict[str, float] = defaultdict(float)
    for sample in trace["samples"][:]:
        if sample["thread"] != 0 or sample["activity"] != RUNNING:
            continue
        node = nodes[sample["node"]]
        name = node["routine"] if node["location"] == NO_ROW else locations[node["location"]]["function"]
        seconds[name.decode(errors="replace") or "[unknown]"] += sample["weight_ns"] / 1e9
    return seconds


def main(path: str) -> None:
    with h5py.File(path, "r", locking=False) as trace:
        process = trace["process"][0]
        print(f"{process['program'].decode()}, rank {process['rank']}, {process['wall_ns'] / 1e9:.3f} s")
        for name, seconds in sorted(self_seconds(trace).items(), key=lambda item: -item[1])[:10]:
            print(f"{seconds:9.3f} s  {name}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
