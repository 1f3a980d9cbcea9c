"""This benchmark generates tests for models that have none, and measures them: python -m tests.benchmarks.generation

Give it models to measure those in place of the examples and the shared cases. --list adds what is missed.
"""

import sys
import time
from pathlib import Path

from bamstudio.project.loading import load_project
from bamstudio.scenarios.coverage import Coverage
from bamstudio.scenarios.generation.generator import generate_tests
from bamstudio.scenarios.mutation.mutants import runnable_mutants
from bamstudio.scenarios.mutation.reach import measured_tests
from bamstudio.scenarios.scenario_file import read_scenario

ROOT = Path(__file__).parents[2]
COLUMNS = ("Model", "CPU seconds", "Tests", "Outcomes covered", "Mistakes noticed", "Limits noticed")


def unnoticed_by(text, file, project):
    """Return all mutants, and those that the scenario does not notice when it is run as any other is."""
    tests, failed = measured_tests(project, [read_scenario(file, text)])
    assert not failed, failed
    mutants, unnoticed = [], []
    for mutant, changed in runnable_mutants(project):
        mutants.append(mutant)
        test = next((test for test in tests if test.can_notice(mutant, changed) and test.notices(changed)), None)
        if test:
            tests.insert(0, tests.pop(tests.index(test)))
        else:
            unnoticed.append(mutant)
    return mutants, unnoticed


def measure(model, lists):
    project, file = load_project(model, trusts_code=True), model.with_name("generated.scenario.yaml")
    start = time.process_time()
    generated = generate_tests(project, file, {})
    seconds = time.process_time() - start
    mutants, unnoticed = unnoticed_by(generated.text, file, project)
    outcomes = len(Coverage(project.analysis).possible)
    limits, missed_limits = (sum(mutant.is_limit for mutant in some) for some in (mutants, unnoticed))
    shares = ((outcomes, len(generated.uncovered)), (len(mutants), len(unnoticed)), (limits, missed_limits))
    cells = (
        model.name,
        f"{seconds:.0f}",
        str(len(generated.tests)),
        *(f"{all_ - less} of {all_}" for all_, less in shares),
    )
    print("|", " | ".join(cells), "|", flush=True)
    if lists:
        for item in generated.uncovered:
            print(f"    never seen: {project.model.find(item.address).owner.id}: {item.what}")
        for mutant in unnoticed:
            print(f"    not noticed: {mutant.sentence}")


def main():
    given = [Path(argument) for argument in sys.argv[1:] if argument != "--list"]
    cases = (ROOT.parent / "shared" / "cases" / name for name in ("atm", "rules", "orders", "claims", "helpdesk"))
    print("|", " | ".join(COLUMNS), "|\n" + "|---" * len(COLUMNS) + "|")
    for model in given or [
        *sorted(ROOT.glob("models/*/*.mm")),
        *(model for case in cases for model in case.glob("*.mm")),
    ]:
        measure(model, "--list" in sys.argv)


if __name__ == "__main__":
    main()
