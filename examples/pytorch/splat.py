"""Calls the Rust kernels as an autograd function, checks them against PyTorch's own gradients, and times both.

cargo build --release
cp target/release/libsplat_kernels.so splat_kernels.so
python3 splat.py
"""

import functools
import time
from typing import Any, Callable

import splat_kernels
import torch
from torch import Tensor

FOCAL = [2.0, 3.0]
VIEW = [[1.0, 0.0, 0.0], [0.0, 0.877582562, -0.479425539], [0.0, 0.479425539, 0.877582562]]
kernels = functools.cache(splat_kernels.Kernels)


def place(tensor: Tensor) -> tuple[int, tuple]:
    return torch.cuda.current_stream(tensor.device).cuda_stream, (FOCAL, VIEW)


class Splat(torch.autograd.Function):
    """From `[n, 10]` rotations, scales and means to `[n, 3]` covariances on the screen."""

    @staticmethod
    def forward(context: Any, gaussians: Tensor) -> Tensor:
        context.save_for_backward(gaussians)
        covariances = gaussians.new_empty(len(gaussians), 3)
        kernels(gaussians.device.index).forward(*place(gaussians), [gaussians.detach(), covariances])
        return covariances

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(context: Any, pull: Tensor) -> Tensor:
        gaussians = context.saved_tensors[0].detach()
        gradient = torch.empty_like(gaussians)
        kernels(gaussians.device.index).backward(*place(gaussians), [gaussians, pull.contiguous(), gradient])
        return gradient


def in_pytorch(*columns: Tensor) -> tuple[Tensor, ...]:
    """On a contiguous tensor for each number, which PyTorch runs far faster than small products."""
    x, y, z, w, *scales, a, b, depth = columns
    n = 2 / (x * x + y * y + z * z + w * w)
    r = [
        [1 - n * (y * y + z * z), n * (x * y - w * z), n * (x * z + w * y)],
        [n * (x * y + w * z), 1 - n * (x * x + z * z), n * (y * z - w * x)],
        [n * (x * z - w * y), n * (y * z + w * x), 1 - n * (x * x + y * y)],
    ]
    t = [[FOCAL[i] / depth * (VIEW[i][j] - m / depth * VIEW[2][j]) for j in range(3)] for i, m in enumerate([a, b])]
    m = [[sum(t[i][k] * r[k][j] for k in range(3)) * scales[j] for j in range(3)] for i in range(2)]
    return tuple(sum(m[i][k] * m[j][k] for k in range(3)) for i, j in [(0, 0), (0, 1), (1, 1)])


def both_passes(function: Callable, inputs: list[Tensor], pulls: list[Tensor]) -> list[Tensor]:
    outputs = function(*inputs)
    return [*(outputs if isinstance(outputs, tuple) else [outputs]), *torch.autograd.grad(outputs, inputs, pulls)]


def split(tensor: Tensor) -> list[Tensor]:
    return [column.detach().contiguous().requires_grad_() for column in tensor.unbind(1)]


def main() -> None:
    torch.manual_seed(1)
    gaussians, pull = torch.rand(1 << 22, 10, device="cuda") - 0.5, torch.rand(1 << 22, 3, device="cuda")
    gaussians[:, 3] += 1
    gaussians[:, 9] += 4
    expected = torch.column_stack(both_passes(in_pytorch, split(gaussians.double()), split(pull.double())))
    print(f"Forward and backward for 2^22 Gaussians, on {torch.cuda.get_device_name()}")
    for name, *work in [
        ("smallmatrix", Splat.apply, [gaussians.requires_grad_()], [pull]),
        ("eager", in_pytorch, split(gaussians), split(pull)),
        ("torch.compile", torch.compile(in_pytorch, fullgraph=True), split(gaussians), split(pull)),
    ]:
        times = []
        for _ in range(8):
            torch.cuda.synchronize()
            start = time.perf_counter()
            for _ in range(20):
                found = both_passes(*work)
            torch.cuda.synchronize()
            times.append((time.perf_counter() - start) * 50)
        error = (torch.column_stack(found) - expected).abs().max().item()
        assert error < 1e-5, f"{name} is off by {error}"
        print(f"{name}: {sorted(times[1:])[3]:.3f} ms, within {error:.1e} of PyTorch in f64")


if __name__ == "__main__":
    # Not the default stream, to show that the kernels follow PyTorch's.
    with torch.cuda.stream(torch.cuda.Stream()):
        main()
