"""Starting JAX on the device that the user asked for."""

import os
from functools import cache

import jax

from crackfit.errors import InputError


def use_cores(count: int) -> None:
    """Size JAX's thread pool, which is otherwise one thread. Call it before `device`."""
    os.environ["PJRT_NPROC"] = str(count)


@cache
def device(kind: str) -> jax.Device:
    """The first CPU or GPU. The first call decides whether this process may touch a GPU."""
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    os.environ.setdefault("PJRT_NPROC", "1")
    # Otherwise the calls of all threads wait in one queue.
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    if kind == "cpu" and not device.cache_info().currsize:
        jax.config.update("jax_platforms", "cpu")
        # Our loops compile a quarter faster at this level, and run as fast.
        flags = os.environ.get("XLA_FLAGS", "")
        os.environ["XLA_FLAGS"] = f"--xla_backend_optimization_level=1 {flags}".strip()
    try:
        return jax.devices(kind)[0]
    except RuntimeError as error:
        raise InputError(
            f"--device {kind}: JAX finds no such device; install crackfit's gpu extra on a machine "
            "with an NVIDIA GPU, or use --device cpu"
        ) from error
