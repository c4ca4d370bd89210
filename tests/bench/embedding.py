"""The passages a second of `akw embed`, against another installation, on the same notes and with the same model."""

import argparse
import json
import os
import time

import obsidian_notes
from harness import bench, report

TARGET = 2


def download_model(home):
    """Have akw fetch its default model. Returns the model's folder."""
    home.environment |= {name: value for name, value in os.environ.items() if name.startswith(("HF_", "SSL_"))}
    home.akw("embed")
    return next((home.data / "models").glob("*--*"))


def embed_anew(home, model):
    """Delete the vectors and make them again. Returns how many passages that was, and the seconds."""
    for vectors in (home.data / "index").glob("vectors-*"):
        vectors.unlink()
    started = time.perf_counter()
    done = json.loads(home.akw("embed", "--model", model, "--json"))
    return done["new_passages"], time.perf_counter() - started


def rate(runs):
    return sum(passages for passages, _ in runs) / sum(taken for _, taken in runs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", metavar="PATH_TO_AKW", type=os.path.abspath, help="the other installation's akw")
    parser.add_argument("--model", type=os.path.abspath, help="a model's folder; by default the model is downloaded")
    parser.add_argument("--pages", type=int, default=250)
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()

    with bench() as ours, bench(options.other) as theirs:
        model = options.model or download_model(ours)
        runs = {ours: [], theirs: []}
        for home in runs:
            for number, text in enumerate(obsidian_notes.originals()[: options.pages]):
                (home.vault / f"2_knowledges/note-{number}.md").write_text(text)
            home.akw("reindex")
        for _ in range(options.rounds):
            for home in runs:
                runs[home].append(embed_anew(home, model))
    detail = f"{rate(runs[ours]):.0f} passages a second against {rate(runs[theirs]):.0f}"
    report("embed", rate(runs[ours]) / rate(runs[theirs]), TARGET, at_least=True, detail=detail)


if __name__ == "__main__":
    main()
