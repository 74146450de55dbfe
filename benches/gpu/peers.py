"""Times PyTorch's batched operations. Its rows continue the table of peers.cu."""

from typing import Callable

import torch


def row(title: str, work: Callable[[], object], error: Callable[[object], torch.Tensor]) -> None:
    times = []
    for _ in range(8):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        result = work()
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end))
    verdict = "right" if error(result).abs().max() < 1e-4 else "WRONG"
    print(f"| PyTorch {torch.__version__} | {title} | {sorted(times[1:])[3]:.3f} | {verdict} |")


torch.manual_seed(1)
for n in (3, 4):
    eye = torch.eye(n, device="cuda")
    a, b = (torch.rand(1 << 24, n, n, device="cuda") * 2 - 1 + (n + 1) * eye for _ in range(2))
    row(f"{n}x{n} product", lambda: a @ b, lambda c: c[-99:] - (a[-99:].double() @ b[-99:].double()))
    row(f"{n}x{n} inverse", lambda: torch.linalg.inv(a), lambda x: x[-99:] @ a[-99:] - eye)
a = torch.rand(1 << 20, 3, 3, device="cuda") * 2 - 1
row("3x3 SVD of 2^20", lambda: torch.linalg.svd(a), lambda f: f.U * f.S[:, None] @ f.Vh - a)
a = torch.rand(1 << 22, 36, device="cuda") * 2 - 1
for entries in (1, 16, 1000, 1 << 15, 1 << 16, 1 << 18, 1 << 22):
    places = torch.randint(entries, (1 << 22,), device="cuda")
    exact = torch.zeros(entries, 36, device="cuda", dtype=torch.double).index_add_(0, places, a.double())
    totals = torch.zeros(entries, 36, device="cuda")
    # It has been called eight times by then.
    row(f"scatter of 6x6 blocks into {entries}", lambda: totals.index_add_(0, places, a), lambda t: (t / 8 - exact) / (10 * exact.abs().max()))
