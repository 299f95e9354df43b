import numpy as np
import pytest
import tritonclient.grpc as triton
from tritonclient.utils import InferenceServerException, np_to_triton_dtype


@pytest.fixture
def client(server):
    with triton.InferenceServerClient(server.address) as connected:
        yield connected


def arrays(example):
    """As pandas would hold them: a gap is NaN among numbers and None among texts."""
    return {
        name: np.array(example.cells(name), float if kind == "number" else object)
        for name, kind in example.types.items()
    }


def tensors(columns):
    return [
        triton.InferInput(
            name, [len(cells), 1], np_to_triton_dtype(cells.dtype)
        ).set_data_from_numpy(cells.reshape(-1, 1))
        for name, cells in columns.items()
    ]


def test_liveness_and_metadata(client, examples):
    assert client.is_server_live() and client.is_server_ready()
    assert client.is_model_ready("penguins") and client.is_model_ready("penguins", "1")
    assert client.get_server_metadata().name == "tabserve"
    model = client.get_model_metadata("penguins")
    assert [tensor.name for tensor in model.inputs] == list(examples["penguins"].types)
    assert [tensor.name for tensor in model.outputs] == ["predict", "predict_proba"]


@pytest.mark.parametrize("name", ["penguins", "breast_cancer"])
def test_classes_get_the_offline_answers_to_the_bit(client, examples, name):
    result = client.infer(name, tensors(arrays(examples[name])), request_id="x1")
    assert result.get_response().id == "x1"
    assert [label.decode() for (label,) in result.as_numpy("predict")] == examples[name].predictions
    assert result.as_numpy("predict_proba").tolist() == examples[name].probabilities


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int32, np.int64])
def test_a_whole_number_is_the_same_in_any_type(client, examples, dtype):
    columns = arrays(examples["diabetes"])
    columns["age"] = columns["age"].astype(dtype)
    values = client.infer("diabetes", tensors(columns)).as_numpy("predict")
    assert values.tolist() == [[float(text)] for text in examples["diabetes"].predictions]


def test_only_the_requested_output_comes_back(client, examples):
    wanted = [triton.InferRequestedOutput("predict_proba")]
    result = client.infer("penguins", tensors(arrays(examples["penguins"])), outputs=wanted)
    assert [output.name for output in result.get_response().outputs] == ["predict_proba"]


def test_refusals_carry_their_code_and_reason(client, examples):
    columns = arrays(examples["penguins"])
    with pytest.raises(InferenceServerException, match="NOT_FOUND"):
        client.infer("puffins", tensors(columns))
    del columns["island"]
    with pytest.raises(InferenceServerException, match="INVALID_ARGUMENT.*island"):
        client.infer("penguins", tensors(columns))
