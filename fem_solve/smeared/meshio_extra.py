"""meshio, which only the `mesh` extra installs."""

from types import ModuleType

from crackfit.errors import InputError


def load_meshio() -> ModuleType:
    try:
        import meshio
    except ImportError as error:
        raise InputError(
            "mesh files and VTK need meshio; install crackfit with its mesh extra"
        ) from error
    return meshio
