"""Fuzzes parse, verify and print with atheris.

    python tests/fuzz/fuzz_text.py WORK_FOLDER [SEED_FOLDER...] -max_total_time=600

Seeds are tests/cases and the .mlir files of each SEED_FOLDER. The run goes on after a fault, and
leaves the shortest input for each place that raised in WORK_FOLDER/faults.
"""

import sys
import traceback
from pathlib import Path
from random import Random

import atheris

with atheris.instrument_imports(include=["transformd"]):
    import harness

    from transformd.ir.define import registry

    registry.all_ops()

LONGEST = 3000


def mutate(data, most, seed):
    random = Random(seed)
    if random.random() < 0.2:
        return atheris.Mutate(data, most)
    text = harness.mutate(data.decode(errors="surrogateescape"), random)
    return text.encode(errors="surrogateescape")[:most]


def main():
    flags = [each for each in sys.argv[1:] if each.startswith("-")]
    work, *folders = (Path(each) for each in sys.argv[1:] if each not in flags)
    corpus, faults = work / "corpus", work / "faults"
    corpus.mkdir(parents=True, exist_ok=True)
    faults.mkdir(exist_ok=True)
    paths = [path for folder in (harness.CASES, *folders) for path in folder.rglob("*.mlir")]
    seeds = [t for path in paths for t in harness.parts_of(path.read_text()) if len(t) < LONGEST]
    for number, text in enumerate([*seeds, *harness.valid_in_generic_form(seeds)]):
        (corpus / f"seed{number}").write_text(text)

    def run(data):
        try:
            harness.exercise(data.decode(errors="surrogateescape"))
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            path = faults / f"{type(error).__name__}-{Path(frame.filename).stem}-{frame.lineno}"
            if not path.exists() or len(data) < path.stat().st_size:
                path.write_bytes(data)

    options = [f"-max_len={LONGEST}", "-timeout=20", f"-artifact_prefix={faults}/", *flags]
    atheris.Setup([sys.argv[0], str(corpus), *options], run, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
