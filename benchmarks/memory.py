from pathlib import Path


def peak_megabytes() -> float:
    """Of this process, on Linux. `getrusage` would report its parent's peak as well."""
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def reset_peak() -> None:
    Path("/proc/self/clear_refs").write_text("5")
