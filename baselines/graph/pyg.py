"""PyG's layers, imported without its warnings."""

import warnings

with warnings.catch_warnings():  # about PyG's own code, which a user cannot change
    warnings.filterwarnings("ignore", "`torch.jit.script` is deprecated")
    from torch_geometric.nn import GATConv, GCNConv, GINConv, RGCNConv, SAGEConv

__all__ = ["GATConv", "GCNConv", "GINConv", "RGCNConv", "SAGEConv"]
