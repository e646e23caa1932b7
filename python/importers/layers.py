# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Converts the names of PyTorch modules to layer names."""

import re


def format_module_path(path: str) -> str:
    """Returns `model/layers.0/mlp` for `model.layers.0.mlp`."""
    return re.sub(r"\.(?!\d)", "/", path)
