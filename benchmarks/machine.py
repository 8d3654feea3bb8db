"""What the benchmarks say of the machine that they ran on."""

import platform
import re
from pathlib import Path


def processor() -> str:
    """The processor's name, where the system gives it."""
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return named[1].strip() if named else platform.processor() or platform.machine()
