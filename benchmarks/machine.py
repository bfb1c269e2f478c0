"""What the figures were measured on."""

import importlib.metadata
import platform
import re
from pathlib import Path

import swiftshap

PACKAGES = {"numpy", "pandas", "xgboost", "xgboost-cpu", "lightgbm", "catboost", "scikit-learn"}
PEER_PACKAGES = {"shap", "shapiq", "woodelf-explainer"}


def describe_machine() -> dict[str, str]:
    build = swiftshap.build_info()
    installed = {
        package.name.replace("_", "-"): package.version
        for package in importlib.metadata.distributions()
    }
    return {
        "CPU": _cpu_name(),
        "instruction set": str(build["simd"]),
        "Python": platform.python_version(),
        "swiftshap": str(build["version"]),
    } | {name: installed[name] for name in sorted((PACKAGES | PEER_PACKAGES) & set(installed))}


def _cpu_name() -> str:
    info = Path("/proc/cpuinfo")
    match = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return match[1] if match else platform.machine()
