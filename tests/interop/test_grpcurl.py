import json


def test_reflection_lists_and_describes_every_service(server):
    listed = server.grpcurl("list").stdout.split()
    for service, method in [
        ("tabserve.v1.PredictionService", "Predict"),
        ("inference.GRPCInferenceService", "ModelInfer"),
        ("grpc.health.v1.Health", "Check"),
    ]:
        assert service in listed
        assert f"rpc {method} " in server.grpcurl("describe", service).stdout


def test_health(server):
    result = server.grpcurl("grpc.health.v1.Health/Check", request={})
    assert json.loads(result.stdout) == {"status": "SERVING"}


def test_lists_and_describes_the_models(server, examples):
    assert [model["name"] for model in server.call("ListModels")["models"]] == sorted(examples)
    columns = server.call("GetModel", model="penguins")["contract"]["columns"]
    assert {one["name"]: one["type"].lower() for one in columns} == examples["penguins"].types


def test_rows_get_the_offline_answers_to_the_bit(server, examples):
    penguins = examples["penguins"]
    answer = server.call("Predict", model="penguins", id="x1", rows=penguins.records())
    assert (answer["id"], answer["version"]) == ("x1", "1")
    assert answer["labels"] == penguins.predictions
    assert answer["probabilities"] == sum(penguins.probabilities, [])


def test_columns_get_the_offline_answers_to_the_bit(server, examples):
    diabetes = examples["diabetes"]
    columns = [{"name": name, "numbers": diabetes.cells(name)} for name in reversed(diabetes.types)]
    answer = server.call("Predict", model="diabetes", columns=columns)
    assert answer["values"] == list(map(float, diabetes.predictions))


def test_a_refusal_shows_its_details(server, examples):
    row = examples["penguins"].records()[0] | {"body_mass_g": "141.0"}
    result = server.grpcurl(
        "tabserve.v1.PredictionService/Predict", request={"model": "penguins", "rows": [row]}
    )
    assert result.returncode != 0
    for piece in ("InvalidArgument", "body_mass_g", "google.rpc.BadRequest", "WRONG_TYPE"):
        assert piece in result.stderr
