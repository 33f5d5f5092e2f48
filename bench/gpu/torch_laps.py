"""Runs a PyTorch function in true float32, call by call or as a CUDA graph."""

import gc
from collections.abc import Callable
from typing import TypeVar, cast

import torch
from torch import Tensor

from timing import Lap
from works import Array, kept_rows

Function = TypeVar("Function", bound=Callable[..., Tensor])

torch.cuda.init()  # Raises if there is no GPU.
torch.backends.cuda.matmul.allow_tf32 = False
torch.backends.cudnn.allow_tf32 = False
torch.backends.cudnn.benchmark = True


def on_gpu(array: Array) -> Tensor:
    """Tables are rounded to float32."""
    tensor = torch.from_numpy(array)
    return (tensor.float() if tensor.is_floating_point() else tensor).cuda()


def compiled(function: Function) -> Function:
    """For the very sizes that it is given."""
    return cast(Function, torch.compile(function, dynamic=False, fullgraph=True))


def lap_of(call: Callable[[], object], calls: int, result: Callable[[], Tensor], parts: int) -> Lap:
    stream = torch.cuda.current_stream()

    def run() -> None:
        for _ in range(calls):
            call()
        stream.synchronize()

    run()
    rows = result()
    stream.synchronize()
    return Lap(run, calls * parts, rows[kept_rows(len(rows))].cpu().numpy())


def eager(call: Callable[[], Tensor], calls: int, parts: int = 1) -> Lap:
    """Each call does the work `parts` times over."""
    return lap_of(call, calls, call, parts)


def graphed(call: Callable[[], Tensor], calls: int, parts: int = 1) -> Lap:
    """With no Python between its kernels."""
    call()  # Planning and compiling cannot be captured.
    gc.collect()  # Nor can the end of an earlier graph.
    graph = torch.cuda.CUDAGraph()
    stream = torch.cuda.current_stream()
    with torch.cuda.graph(graph, stream=stream if stream.cuda_stream else None):  # A graph stays as confined as that.
        result = call()
    result.fill_(torch.nan)  # Only a replay can give the answer.

    def replay(_owner_of_inputs: object = call) -> None:
        graph.replay()

    return lap_of(replay, calls, lambda: result, parts)
