"""`fuserec serve` under load, over loopback: its lists beside its own /health.

    FUSEREC_DATA=folder python bench/serving.py

Each client keeps one connection, and sends its next request once it has the answer. The clients share one
thread of this process. The routes take turns, so that other load on the machine hits both alike.
"""

import argparse
import asyncio
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import sets

N_TURNS = 5


async def ask(port: int, paths: list[str]) -> list[float]:
    """The latency of each request."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    latencies = []
    for path in paths:
        start = time.perf_counter()
        writer.write(f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n".encode())
        head = await reader.readuntil(b"\r\n\r\n")
        length = re.search(rb"content-length: (\d+)", head)
        assert head.startswith(b"HTTP/1.1 200") and length, head
        await reader.readexactly(int(length[1]))
        latencies.append(time.perf_counter() - start)
    writer.close()
    return latencies


async def measure(port: int, routes: dict[str, list[str]], n_clients: int) -> None:
    latencies: dict[str, list[float]] = {name: [] for name in routes}
    seconds = dict.fromkeys(routes, 0.0)
    for turn in range(N_TURNS):
        for name, paths in routes.items():
            start, own = time.perf_counter(), paths[turn::N_TURNS]
            for part in await asyncio.gather(*(ask(port, own[k::n_clients]) for k in range(n_clients))):
                latencies[name] += part
            seconds[name] += time.perf_counter() - start
    for name, values in latencies.items():
        median, tail = np.percentile(values, [50, 99])
        print(
            f"{n_clients} clients  {name:10} {len(values) / seconds[name]:6.0f} a second  "
            f"median {1000 * median:5.2f} ms  99th percentile {1000 * tail:5.2f} ms  "
            f"{median / np.median(latencies['/health']):.2f} x /health"
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--model", type=Path, help="a file of ml-1m's model, to spare the fit")
    parser.add_argument("--requests", type=int, default=2000, help="per route and number of clients")
    parser.add_argument("--clients", type=int, nargs="+", default=[1, 4, 8])
    args = parser.parse_args()
    data = sets.load("ml-1m")
    users = np.random.default_rng(0).choice(data.train["user"].unique(), args.requests)
    routes = {
        "/health": ["/health"] * len(users),
        "/recommend": [f"/recommend?user={user}" for user in users],
    }
    with tempfile.TemporaryDirectory() as folder:
        path = args.model or Path(folder) / "model.fuserec"
        if args.model is None:
            data.fit().save(path)
        command = [sys.executable, "-m", "fuserec", "serve", str(path), "--port", "0"]
        environment = os.environ | {"FUSEREC_TOKEN": ""}
        with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
            try:
                assert server.stderr is not None
                port = int(server.stderr.readline().rpartition(":")[2])
                for n_clients in args.clients:
                    asyncio.run(asyncio.wait_for(measure(port, routes, n_clients), 120))
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
