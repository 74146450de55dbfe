"""Times PyTorch's batched operations, in the forms that report failures without waiting for the GPU."""

from typing import Callable

import torch


def row(title: str, work: Callable[[], torch.Tensor], error: Callable[[torch.Tensor], torch.Tensor], bound: float) -> None:
    marks = [torch.cuda.Event(enable_timing=True) for _ in range(12)]
    for mark in marks:
        result = work()
        mark.record()
    torch.cuda.synchronize()
    time = sorted(start.elapsed_time(end) for start, end in zip(marks[2:], marks[3:]))[4]
    verdict = "right" if error(result[:9].double()).abs().max() < bound else "WRONG"
    print(f"| PyTorch {torch.__version__} | {title} | {time:.3f} | {verdict} |")


torch.manual_seed(1)
for n in (9, 12, 15, 16, 24, 32):
    a, b = (torch.rand((1 << 26) // (n * n), n, n, device="cuda") * 2 - 1 for _ in range(2))
    eye, side, first = torch.eye(n, device="cuda"), b[:, :, :1].contiguous(), a[:9].double()
    s = a @ a.mT + eye
    row(f"{n}x{n} product f32", lambda: a @ b, lambda c: c - first @ b[:9].double(), 1e-4)
    row(f"{n}x{n} Cholesky f32", lambda: torch.linalg.cholesky_ex(s).L, lambda low: low @ low.mT - s[:9], 1e-4)
    row(f"{n}x{n} solve f32", lambda: torch.linalg.solve_ex(a, side).result, lambda x: first @ x - side[:9], 1e-2)
    row(f"{n}x{n} inverse f32", lambda: torch.linalg.inv_ex(a).inverse, lambda x: first @ x - eye, 1e-2)
    for name, dtype in [("f16", torch.half), ("bf16", torch.bfloat16), ("Tf32", torch.float)] if n in (16, 32) else []:
        p, q, torch.backends.cuda.matmul.allow_tf32 = a.to(dtype), b.to(dtype), True
        row(f"{n}x{n} tensor product {name}", lambda: p @ q, lambda c: c - p[:9].double() @ q[:9].double(), 0.1)
        torch.backends.cuda.matmul.allow_tf32 = False
for n in range(9, 33):
    a, b = (torch.rand((1 << 26) // (n * n), n, n, device="cuda", dtype=torch.double) * 2 - 1 for _ in range(2))
    row(f"{n}x{n} product f64", lambda: a @ b, lambda c: c.cpu() - a[:9].cpu() @ b[:9].cpu(), 1e-12)
