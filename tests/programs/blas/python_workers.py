"""Four forked workers make ten calls each, and so do four of a pool, which ends them with SIGTERM.
The parent's own call, made before the forks, must not count again.
Calls: ddot_ 80, dasum_ 1."""

import ctypes
import multiprocessing
import signal

blas = ctypes.CDLL("libblas.so.3")
blas.ddot_.restype = blas.dasum_.restype = ctypes.c_double
x = (ctypes.c_double * 8)(*range(1, 9))
n, one = (ctypes.byref(ctypes.c_int(value)) for value in (8, 1))


def work(_=None):
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    for _ in range(10):
        assert blas.ddot_(n, x, one, x, one) == 204


assert blas.dasum_(n, x, one) == 36
workers = [multiprocessing.get_context("fork").Process(target=work) for _ in range(4)]
for worker in workers:
    worker.start()
for worker in workers:
    worker.join()
    assert worker.exitcode == 0
with multiprocessing.get_context("fork").Pool(4) as pool:
    pool.map(work, range(4))
