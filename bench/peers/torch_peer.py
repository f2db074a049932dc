"""Prints the median seconds that PyTorch takes for one row. Arguments: DEVICE ROW SIZE..."""

import statistics
import sys
import time
from collections.abc import Callable

import torch
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

SAMPLES = 9
SAMPLE_SECONDS = 0.05

Work = Callable[[], object]


def prepare(device: torch.device, row: str, shape: list[int]) -> Work:
    narrow = "bfloat16" in row or (row in ("attention", "conv") and device.type == "cuda")

    def random(*sizes: int) -> torch.Tensor:
        return torch.rand(sizes, device=device, dtype=torch.bfloat16 if narrow else torch.float32) * 2 - 1

    if row.startswith(("matmul", "matvec")):
        a, b = random(shape[0], shape[1]), random(shape[1], shape[2])
        return lambda: a @ b
    if row == "upload":
        source = torch.ones(shape, dtype=torch.uint8)
        target = source.to(device)
        return lambda: target.copy_(source)

    x, y, gains = random(*shape), random(*shape), random(shape[-1])
    filters = random(shape[1], shape[1], 3, 3) if row == "conv" else x
    works: dict[str, Work] = {
        "add": lambda: x + y,
        "add-small": lambda: x + y,
        "sum-all": x.sum,
        "sum-axis0": lambda: x.sum(0),
        "sum-axis1": lambda: x.sum(1),
        "transpose": lambda: x.T.contiguous(),
        "gelu": lambda: functional.gelu(x),
        "fused-gelu": lambda: functional.gelu(x * y + gains),
        "softmax": lambda: x.softmax(-1),
        "softmax-bfloat16": lambda: x.softmax(-1),
        "layernorm": lambda: functional.layer_norm(x, shape[-1:], gains, gains),
        "attention": lambda: functional.scaled_dot_product_attention(x, y, y, is_causal=True),
        "conv": lambda: functional.conv2d(x, filters, padding=1),
    }
    return works[row]


def median_seconds(device: torch.device, work: Work) -> float:
    def timed(repeats: int) -> float:
        start = time.perf_counter()
        for _ in range(repeats):
            work()
        if device.type == "cuda":
            torch.cuda.synchronize(device)
        return time.perf_counter() - start

    timed(1)
    repeats = 1
    while timed(repeats) < SAMPLE_SECONDS:
        repeats *= 2
    return statistics.median(timed(repeats) / repeats for _ in range(SAMPLES))


def main() -> None:
    device = torch.device(sys.argv[1])
    torch.backends.cudnn.benchmark = True
    with torch.inference_mode(), sdpa_kernel(SDPBackend.FLASH_ATTENTION):
        print(median_seconds(device, prepare(device, sys.argv[2], [int(size) for size in sys.argv[3:]])))


main()
