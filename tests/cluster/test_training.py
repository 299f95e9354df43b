"""The rendered commands of the CronJob and the search's Jobs, run as the real trainer."""

import json
import signal

import pytest
import yaml

from tests.cluster.chart import RETRAINING, TRAINING, Release, pod_of
from tests.interop.conftest import EXAMPLES, tabserve

USELESS = ["--set", "search.space={model__C: [1e-9], model__penalty: [l1]}"]
# Long enough for a shard to be killed halfway. As an integer, max_features would mean one column.
FOREST_SEARCH = """
target: diagnosis
pipeline:
  - column_transformer: [{name: num, select: number, steps: [simple_imputer]}]
  - {name: model, random_forest: {n_estimators: 1500, max_features: 1.0}}
search:
  space: {model__min_samples_leaf: [1, 2, 3, 5, 8, 13]}
"""


@pytest.fixture(autouse=True)
def tables(node):
    header, *rows = (EXAMPLES / "breast_cancer.csv").read_text().splitlines(keepends=True)
    folder = node.volume("tables")
    (folder / "latest.csv").write_text("".join([header, *rows[::2]]))
    (folder / "recent.csv").write_text("".join([header, *rows[1::2]]))
    return folder


@pytest.fixture
def model(node):
    return node.volume("shop-tabserve-models") / "cells"


def routing(model):
    return yaml.safe_load((model / "routing.yaml").read_text())


def is_retried(job, container):
    rules = job["spec"]["podFailurePolicy"]["rules"]
    final = [rule["onExitCodes"]["values"] for rule in rules if rule["action"] == "FailJob"]
    return not any(container.wait() in statuses for statuses in final)


def retrain(node, training=None, **retraining):
    release = Release(training=TRAINING | (training or {}), retraining=RETRAINING | retraining)
    node.apply(release)
    job = release.one("CronJob")["spec"]["jobTemplate"]
    return job, node.run(pod_of(job))


def succeeds(node, training=None, **retraining):
    _, last = retrain(node, training, **retraining)
    assert last.wait() == 0, last.log.read_text()


def test_retraining_goes_live_at_first_and_then_makes_canaries_and_prunes(node, model):
    succeeds(node, keep=1)
    assert routing(model) == {"live": 1, "previous": []}
    for version in (2, 3, 4):
        succeeds(node, keep=1, canaryPercent=2.5)
        assert routing(model)["canary"] == {"version": version, "percent": 2.5}
    assert routing(model)["live"] == 1
    assert sorted(path.name for path in model.glob("[0-9]*")) == ["1", "3", "4"]


def test_retraining_can_make_a_shadow_or_go_live(node, model):
    succeeds(node, role="shadow")
    succeeds(node, role="shadow")
    assert routing(model) == {"live": 1, "previous": [], "shadow": 2}
    succeeds(node, role="live")
    assert routing(model) == {"live": 3, "previous": [1]}


def test_a_worse_version_fails_the_job_at_the_gate_and_does_not_pile_up(node, model):
    succeeds(node)
    for _ in range(2):
        job, last = retrain(node, {"extraArgs": USELESS}, keep=1)
        assert "'roc_auc >= live - 0.005' fails" in last.log.read_text()
        assert not is_retried(job, last)
    assert routing(model) == {"live": 1, "previous": []}
    assert sorted(path.name for path in model.glob("[0-9]*")) == ["1", "3"]


def test_values_reach_the_trainer_as_they_were_written(node, model, tables):
    odd = 'a b\'; touch x; "$(touch x)" `touch x` $$ {{ .Values }} #\n- é\\'
    (tables / "latest.csv").rename(tables / f"{odd}.csv")
    succeeds(
        node, {"data": f"{odd}.csv", "extraArgs": ["--set", f"data.version={json.dumps(odd)}"]}
    )
    assert json.loads((model / "1/metadata.json").read_text())["data"]["version"] == odd
    assert not list(node.volume("root").iterdir())


def test_a_search_survives_a_killed_shard_and_equals_a_single_run(node, model, tables, wait_for):
    release = Release(
        training=TRAINING | {"spec": FOREST_SEARCH}, search={"enabled": True, "shards": 3}
    )
    node.apply(release)
    shards, merge = release.all("Job")
    assert shards["spec"]["completionMode"] == "Indexed"

    def start(index):
        return node.start(pod_of(shards), JOB_COMPLETION_INDEX=str(index))

    def recorded():
        return sum(file.read_text().count("\n") for file in model.parent.glob(".searches/*/*"))

    merging = node.start(pod_of(merge))
    victim = start(1)
    wait_for(recorded, victim.log)
    victim.process.kill()
    assert victim.wait() == -signal.SIGKILL
    assert is_retried(shards, victim)

    others = [start(index) for index in range(shards["spec"]["completions"]) if index != 1]
    assert [shard.wait() for shard in others] == [0, 0]
    assert recorded() < 6 * 5
    assert merging.process.poll() is None
    assert start(1).wait() == 0
    assert merging.wait() == 0, merging.log.read_text()

    alone = node.volume("alone")
    (alone / "spec.yaml").write_text(FOREST_SEARCH)
    data = tables / "latest.csv"
    tabserve("train", alone / "spec.yaml", "--name=cells", "--data", data, "--models", alone)
    for file in ("model.tabserve", "search.csv"):
        assert (model / "1" / file).read_bytes() == (alone / "cells/1" / file).read_bytes()
