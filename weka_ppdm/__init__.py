"""Privacy-preserving data mining for people who use WEKA."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from weka_ppdm.api import *  # noqa: F403
else:
    # The names load on first use, so that a command or a worker loads only what it needs.

    def __getattr__(name: str) -> object:
        from importlib import import_module, util

        if name.isidentifier() and util.find_spec(f"{__name__}.{name}"):
            return import_module(f"{__name__}.{name}")
        public = import_module(f"{__name__}.api")
        if name != "__all__" and name not in public.__all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(public, name)

    def __dir__() -> list[str]:
        return __getattr__("__all__")
