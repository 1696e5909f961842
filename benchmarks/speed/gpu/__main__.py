"""python -m benchmarks.speed.gpu [PART...] [--json]"""

import argparse
import json
import sys
import traceback
from importlib import import_module

import torch

from benchmarks.speed.gpu import Finding
from benchmarks.speed.timing import table

PARTS = ("training", "methods", "encoding", "tuning", "generation")


def run(part: str) -> list[Finding]:
    """One part's failure does not cost the others' results."""
    found = []
    try:
        for finding in import_module(f"benchmarks.speed.gpu.{part}").findings():
            print(*finding, file=sys.stderr, flush=True)
            found.append(finding)
    except ModuleNotFoundError as error:
        found.append(Finding(part, f"not run: {error.name} is not installed"))
    except Exception as error:
        traceback.print_exc()
        found.append(Finding(part, repr(error)[:200], passed=False))
    return found


parser = argparse.ArgumentParser(description="Check and time the CUDA paths. `training` needs only torch and triton.")
parser.add_argument("parts", nargs="*", metavar="PART", help=f"by default all of {', '.join(PARTS)}")
parser.add_argument("--json", action="store_true")
arguments = parser.parse_args()
if wrong := set(arguments.parts) - set(PARTS):
    parser.error(f"there is no part {', '.join(sorted(wrong))}: choose from {', '.join(PARTS)}")
if not torch.cuda.is_available():
    sys.exit("torch finds no CUDA device. `dialcli doctor` says why; `make bench` times the CPU.")
findings = [finding for part in arguments.parts or PARTS for finding in run(part)]
card = f"{torch.cuda.get_device_name()}, torch {torch.__version__}"
if arguments.json:
    print(json.dumps({"card": card, "findings": [each._asdict() for each in findings]}))
else:
    print(table([card, "result", "check"], [(*each[:2], "ok" if each.passed else "FAILED") for each in findings]))
sys.exit(not all(each.passed for each in findings))
