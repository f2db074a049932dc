"""Does one row's work in a peer. Arguments: openblas LIBRARY M K N, or torch DEVICE ROW SIZE...

It prints the peer's version, and then answers each line, a number of repeats, with their seconds.
"""

import array
import ctypes
import random
import sys
import time
from collections.abc import Callable

Work = Callable[[], object]


def serve(version: str, work: Work, wait: Work) -> None:
    print(version, flush=True)
    for line in sys.stdin:
        start = time.perf_counter()
        for _ in range(int(line)):
            work()
        wait()
        seconds = time.perf_counter() - start
        let_threads_rest()
        print(seconds, flush=True)


def let_threads_rest() -> None:
    """Waits while the peer's threads spin, which would slow the other side's turn."""
    pause = 0.005
    for _ in range(200):
        before = time.process_time()
        time.sleep(pause)
        if time.process_time() - before < pause / 10:
            return


def serve_openblas(path: str, m: int, k: int, n: int) -> None:
    row_major, not_transposed = 101, 111
    library = ctypes.CDLL(path)
    library.openblas_get_config.restype = ctypes.c_char_p
    matrices = [array.array("f", (random.uniform(-1, 1) for _ in range(count))) for count in (m * k, k * n, m * n)]
    a, b, c = (ctypes.c_void_p(matrix.buffer_info()[0]) for matrix in matrices)
    one, zero = ctypes.c_float(1), ctypes.c_float(0)
    serve(
        library.openblas_get_config().decode().split()[1],
        lambda: library.cblas_sgemm(row_major, not_transposed, not_transposed, m, n, k, one, a, k, b, n, zero, c, n),
        lambda: None,
    )


def decoding(device: str, tokens: int) -> tuple[str, Work]:
    import torch
    import transformers

    model = transformers.GPT2LMHeadModel(transformers.GPT2Config()).to(device, torch.bfloat16).eval()
    prompt = torch.arange(1, 9, device=device)[None]
    return transformers.__version__, lambda: model.generate(
        prompt, do_sample=False, min_new_tokens=tokens, max_new_tokens=tokens, pad_token_id=0
    )


def operation(device: str, row: str, shape: list[int]) -> Work:
    import torch
    from torch.nn import functional

    narrow = "bfloat16" in row or (row in ("attention", "conv") and device != "cpu")
    dtype = torch.bfloat16 if narrow else torch.float16 if "float16" in row else torch.float32

    def uniform(*sizes: int) -> torch.Tensor:
        return torch.empty(sizes, device=device, dtype=dtype).uniform_(-1, 1)

    if row.startswith(("matmul", "matvec")):
        a, b = uniform(shape[0], shape[1]), uniform(shape[1], shape[2])
        if row.startswith("matvec"):
            b = b[:, 0]
        return lambda: a @ b
    if row == "upload":
        source = torch.ones(shape, dtype=torch.uint8)
        target = source.to(device)
        return lambda: target.copy_(source)

    x, gains = uniform(*shape), uniform(shape[-1])
    y, z = x.clone(), x.clone()
    filters = uniform(shape[1], shape[1], 3, 3) if row == "conv" else x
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
        "attention": lambda: functional.scaled_dot_product_attention(x, y, z, is_causal=True),
        "conv": lambda: functional.conv2d(x, filters, padding=1),
    }
    return works[row]


def serve_torch(device: str, row: str, shape: list[int]) -> None:
    import torch
    from torch.nn.attention import SDPBackend, sdpa_kernel

    torch.backends.cudnn.benchmark = True
    if row == "gpt2-decode":
        version, work = decoding(device, shape[-1])
    else:
        version, work = torch.__version__, operation(device, row, shape)
    attention = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
    if row == "attention" and device != "cpu":
        attention = [SDPBackend.CUDNN_ATTENTION]
    with torch.inference_mode(), sdpa_kernel(attention):
        serve(version, work, lambda: device == "cpu" or torch.cuda.synchronize(device))


if sys.argv[1] == "openblas":
    serve_openblas(sys.argv[2], *map(int, sys.argv[3:]))
else:
    serve_torch(sys.argv[2], sys.argv[3], [int(size) for size in sys.argv[4:]])
