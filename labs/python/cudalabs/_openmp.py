"""Loads the native module, with OpenMP's threads set to sleep soon after a call.

By default they spin for milliseconds. That takes a core from what Python does next, and where two
threads share a core it makes every call that long. OpenMP reads the setting once, as it is loaded.
"""

import importlib
import os

if not {"OMP_WAIT_POLICY", "GOMP_SPINCOUNT"} & os.environ.keys():
    os.environ["GOMP_SPINCOUNT"] = "1000"
    try:
        importlib.import_module("._native", __package__)
    finally:
        del os.environ["GOMP_SPINCOUNT"]
