"""Installs dialcli into the Python that runs this, with the builds that suit the machine. It needs only pip.

python install/install.py [--cuda-llama]
"""

import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CONSTRAINTS = ROOT / "constraints.txt"
PYTHONS = [(3, minor) for minor in range(11, 15)]
CPU_INDEX = os.environ.get("TORCH_CPU_INDEX") or "https://download.pytorch.org/whl/cpu"
CPU_SIZE = "about 0.5 GB of downloads, and 1.8 GB of disk"
CUDA_SIZE = "up to 3.2 GB of downloads, and 6.2 GB of disk"
_LIBRARY_ONLY = (ROOT / "install" / "llama_library_only.cmake").as_posix()


def main(arguments: list[str]) -> None:
    if "--cuda-llama" in arguments:
        if not shutil.which("nvcc"):
            sys.exit("nvcc is not on the PATH. Install the CUDA toolkit first.")
        anew = "--force-reinstall", "--no-deps", "--no-cache-dir", "--no-binary=llama-cpp-python"
        require(pip("install", *anew, "llama-cpp-python", cmake="-DGGML_CUDA=on"))
        return
    if sys.version_info[:2] not in PYTHONS:
        sys.exit(
            f"dialcli needs Python 3.11 to 3.14, and this is {platform.python_version()}. "
            "Delete .venv, and name another, as in `make install PYTHON=python3.13`."
        )
    # Elsewhere, PyPI's torch is a CPU build already.
    on_linux, card = sys.platform == "linux", has_nvidia_card()
    builds = f"for the NVIDIA card: {CUDA_SIZE}" if card and on_linux else f"for the CPU: {CPU_SIZE}"
    say(f"Installing builds {builds}. Compiling llama.cpp takes a few minutes.")
    if on_linux and not card and not install_cpu_torch():
        say(f"{CPU_INDEX} gave no torch, so PyPI's is taken, with GPU libraries that will lie unused: {CUDA_SIZE}.")
    require(pip("install", "--editable", str(ROOT)))
    if card and platform.machine() in ("x86_64", "AMD64"):
        # Both builds own the same files, so they cannot stand side by side.
        require(pip("uninstall", "--yes", "onnxruntime", "onnxruntime-gpu", pinned=False))
        require(pip("install", "onnxruntime-gpu"))
        say("To put language models on the card too, run `make cuda`.")


def has_nvidia_card() -> bool:
    """The driver's tool may be there without a card."""
    return bool(shutil.which("nvidia-smi")) and not subprocess.run(["nvidia-smi", "-L"], capture_output=True).returncode


def install_cpu_torch() -> bool:
    """Nothing but torch is taken from PyTorch's index, and pip's own sources serve too."""
    [version] = re.findall(r"^torch==(\S+)", CONSTRAINTS.read_text(encoding="utf-8"), re.MULTILINE)
    return pip(
        "install", "--no-deps", "--retries=1", f"--extra-index-url={CPU_INDEX}", f"torch=={version}+cpu", pinned=False
    )


def pip(command: str, *arguments: str, cmake: str = "", pinned: bool = True) -> bool:
    """Whether it succeeded. The user's own CMAKE_ARGS come last, and so outrank ours."""
    ours = f'-DLLAVA_BUILD=OFF "-DCMAKE_PROJECT_llama.cpp_INCLUDE={_LIBRARY_ONLY}" {cmake}'
    environment = os.environ | {"CMAKE_ARGS": f"{ours} {os.environ.get('CMAKE_ARGS', '')}".strip()}
    pins = [f"--constraint={CONSTRAINTS}"] * pinned
    return not subprocess.run([sys.executable, "-m", "pip", command, *pins, *arguments], env=environment).returncode


def require(succeeded: bool) -> None:
    if not succeeded:
        sys.exit("pip failed, as it says above. Mend that, and run this again: what was downloaded is kept.")


def say(text: str) -> None:
    print(f"\n{text}\n", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
