"""CuPy's side of the benchmark of algorithms. Rival.java describes what it reads and prints."""

import statistics
import sys
import time
from collections.abc import Callable

import cupy

Work = Callable[[int], object]

GENERATOR = cupy.random.default_rng(1)
A = GENERATOR.random(1 << 28, dtype=cupy.float32)
B = 1 - A
INTS = A.view(cupy.int32)
OUT = cupy.empty_like(A)

# Where CuPy has several ways, the fastest counts.
WAYS: dict[str, list[Work]] = {
    "sum": [lambda n: float(A[:n].sum())],
    "reduce a product": [lambda n: float((A[:n] * B[:n]).sum())],
    "scan ints": [lambda n: cupy.cumsum(INTS[:n], dtype=cupy.int32, out=OUT[:n].view(cupy.int32))],
    "scan floats": [lambda n: cupy.cumsum(A[:n], out=OUT[:n])],
    "filter": [lambda n: A[:n][A[:n] < 0.5]],
    "top 10": [lambda n: cupy.argpartition(A[:n], n - 10)[-10:]],
    "uniform numbers": [
        lambda n: GENERATOR.random(n, dtype=cupy.float32, out=OUT[:n]),
        lambda n: cupy.random.rand(n, dtype=cupy.float32),
    ],
    "normal numbers": [
        lambda n: GENERATOR.standard_normal(n, dtype=cupy.float32, out=OUT[:n]),
        lambda n: cupy.random.randn(n, dtype=cupy.float32),
    ],
}


def micros(work: Work, count: int) -> float:
    start = time.perf_counter()
    work(count)
    cupy.cuda.Stream.null.synchronize()
    return (time.perf_counter() - start) * 1e6


def serve() -> None:
    for line in sys.stdin:
        count, repeats, name = line.strip().split(" ", 2)
        medians = [
            statistics.median(micros(way, int(count)) for _ in range(int(repeats))) for way in WAYS.get(name, [])
        ]
        print(min(medians, default="NaN"), flush=True)


serve()
