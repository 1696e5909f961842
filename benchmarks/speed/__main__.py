"""Times each tuned path beside its baseline, and checks that they agree. Run it on an idle machine."""

import argparse
import json
import os
import platform
import sys
from pathlib import Path

from benchmarks.speed import encoding, first_screen, generating, training
from benchmarks.speed.texts import hearings, utterances
from benchmarks.speed.timing import table
from dialcli.backends import device
from dialcli.backends.encoder import Encoder
from dialcli.data.features.embeddings import Embedder
from dialcli.workspace.caches import PassingEmbeddings

_HEARINGS = 8
_TIMED_TEXTS = 600
_BRIEFS = sorted((Path(__file__).parents[2] / "examples").glob("fictional-*.md"))

parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
parser.add_argument("source", nargs="?", help="Oyez files; by default oyez/sample.tar.xz in DIALCLI_TEST_DATA")
parser.add_argument("--llm", default="smollm2-360m")
parser.add_argument("--json", action="store_true")
arguments = parser.parse_args()
data = os.environ.get("DIALCLI_TEST_DATA")
if not (source := arguments.source or (data and f"{data}/oyez/sample.tar.xz")):
    print("No real text was given, so the fictional arguments serve. Their turns are shorter.", file=sys.stderr)
device.torch_device("cpu")
dialogues, embedder = hearings(source, _HEARINGS), Embedder(Encoder(device_flag="cpu"), PassingEmbeddings())
texts, longest = utterances(dialogues), max(dialogues, key=lambda each: len(each.turns))

encode = encoding.compare(texts[:: max(1, len(texts) // _TIMED_TEXTS)], "cpu") | encoding.hit_rates(dialogues, embedder)
generate = generating.compare(longest, arguments.llm)
train = training.compare(training.transitions_of(dialogues, embedder))
briefs = [option for path in _BRIEFS for option in ("--brief", str(path))]
chat = generating.compare_turns(longest, arguments.llm)
chat["first_screen_s"] = first_screen.seconds("--llm", arguments.llm, *briefs)

gap = abs(encode["hit_at_1"] - encode["baseline_hit_at_1"])
agrees = {
    # A few hundred pools cannot tell 0.01 from chance, so only a gap beyond doubt fails.
    "encode": encode["cosine"] >= 0.98 and bool(gap <= 0.01 + encode["hit_margin"]),
    "generate": generate["divergence"] < 0.05,
    "train": train["disagreement"] < 0.01,
    "chat": chat["added_loss"] < 0.1,
}
figures = {"encode": encode, "generate": generate, "train": train, "chat": chat}
machine = f"{platform.machine()}, {device.cores()} cores"
if arguments.json:
    ratios = {name: figures[name]["ratio"] for name in ("encode", "generate", "train")}
    print(json.dumps({"ratios": ratios, "agrees": agrees, "machine": machine, "real_text": bool(source)} | figures))
else:
    forms = {
        "encode": (
            "{baseline:.0f} texts/s",
            "{tuned:.0f} texts/s",
            "cosine {cosine:.3f}; `hit_at_1` {hit_at_1:.3f} against {baseline_hit_at_1:.3f} in {pools:.0f} pools",
        ),
        "generate": (
            "{baseline:.1f} tokens/s",
            "{tuned:.1f} tokens/s",
            "the first token diverges by {divergence:.3f} nats",
        ),
        "train": (
            "{baseline:.1f} steps/s",
            "{tuned:.1f} steps/s, {share_of_peak:.0%} of the matrix peak",
            "outputs differ by {disagreement:.0e}",
        ),
        "chat": (
            "{baseline_s:.1f} s for {prompt_tokens:.0f} tokens",
            "{tuned_s:.1f} s for {evaluated_tokens:.0f}, where {spoken_tokens:.0f} were spoken; "
            "first screen in {first_screen_s:.1f} s",
            "the real turn's loss {added_loss:+.3f}",
        ),
    }
    rows = []
    for name, its in figures.items():
        baseline, tuned, agreement = (form.format(**its) for form in forms[name])
        rows.append([name, baseline, tuned, f"{its['ratio']:.1f}x", agreement + ("" if agrees[name] else " (FAILED)")])
    print(table([machine, "baseline", "ours", "ratio", "agreement"], rows))
sys.exit(not all(agrees.values()))
