import subprocess
from pathlib import Path


def test_the_demo_shows_answers_a_refusal_and_the_counter():
    demo = Path(__file__).parents[2] / "examples" / "demo.sh"
    shown = subprocess.run(
        [demo], stdout=subprocess.PIPE, text=True, check=True, timeout=120
    ).stdout
    assert "\nGentoo," in shown
    assert "wing_span" in shown.partition("error:")[2]
    counters = [line for line in shown.splitlines() if line.startswith("tabserve_unknown_cat")]
    assert [line[-2:] for line in counters if 'column="island"' in line] == [" 1"]
