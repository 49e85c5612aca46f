"""Run a module as on a CPU that has no bfloat16: python without_bfloat16.py MODULE [ARGUMENT]..."""

import runpy
import sys

import torch

if __name__ == "__main__":
    torch.cpu._is_avx512_bf16_supported = bool  # Every release asks this, and it now answers False.
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
