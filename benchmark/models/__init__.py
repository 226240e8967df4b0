"""The registry, plug-ins, settings and presets, and the checks that every model must pass."""
