"""Prints the median seconds of OpenBLAS's float32 product. Arguments: LIBRARY M K N."""

import array
import ctypes
import random
import statistics
import sys
import time

ROW_MAJOR = 101
NOT_TRANSPOSED = 111
SAMPLES = 9


def random_matrix(count: int) -> "array.array[float]":
    return array.array("f", (random.uniform(-1, 1) for _ in range(count)))


def main() -> None:
    library = ctypes.CDLL(sys.argv[1])
    m, k, n = map(int, sys.argv[2:])
    matrices = random_matrix(m * k), random_matrix(k * n), random_matrix(m * n)
    a, b, c = (ctypes.c_void_p(matrix.buffer_info()[0]) for matrix in matrices)
    one, zero = ctypes.c_float(1), ctypes.c_float(0)

    def timed() -> float:
        start = time.perf_counter()
        library.cblas_sgemm(ROW_MAJOR, NOT_TRANSPOSED, NOT_TRANSPOSED, m, n, k, one, a, k, b, n, zero, c, n)
        return time.perf_counter() - start

    timed()
    print(statistics.median(timed() for _ in range(SAMPLES)))


main()
