"""The asset registries of a cook: `AssetRegistry.bin` and `DevelopmentAssetRegistry.bin`."""

from ueparse.registry.tables import CookedRegistry, read_registry

__all__ = ["CookedRegistry", "read_registry"]
