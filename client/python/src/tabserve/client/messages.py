"""The API's messages, in a descriptor pool of their own.

Generated modules would work with only some releases of protobuf, and would register `google.rpc`
in the default pool, where a program may have its own.
"""

from importlib import resources
from typing import Any

import numpy as np
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import Message
from numpy.typing import NDArray

# On the wire, a packed run of numbers is a bytes field. Declared as one, it passes to and from
# numpy as a whole, and not through a Python object for each number.
PACKED_FIELDS = {
    "Column": {"numbers", "integers", "booleans", "null_rows"},
    "Coded": {"codes"},
    "PredictResponse": {"probabilities", "scores", "values"},
}


def _declare_as_bytes(message: descriptor_pb2.DescriptorProto) -> None:
    for field in message.field:
        if field.name in PACKED_FIELDS.get(message.name, ()):
            field.type = field.TYPE_BYTES
    for nested in message.nested_type:
        _declare_as_bytes(nested)


def _load_pool() -> descriptor_pool.DescriptorPool:
    pool = descriptor_pool.DescriptorPool()
    descriptors = resources.files("tabserve").joinpath("api.binpb").read_bytes()
    for file in descriptor_pb2.FileDescriptorSet.FromString(descriptors).file:
        for message in file.message_type:
            _declare_as_bytes(message)
        pool.Add(file)
    return pool


_POOL = _load_pool()


def _message_class(name: str) -> Any:
    return message_factory.GetMessageClass(_POOL.FindMessageTypeByName(name))


Column = _message_class("tabserve.v1.Column")
PredictRequest = _message_class("tabserve.v1.PredictRequest")
PredictResponse = _message_class("tabserve.v1.PredictResponse")
GetModelRequest = _message_class("tabserve.v1.GetModelRequest")
GetModelResponse = _message_class("tabserve.v1.GetModelResponse")
ListModelsResponse = _message_class("tabserve.v1.ListModelsResponse")
Status = _message_class("google.rpc.Status")
BadRequest = _message_class("google.rpc.BadRequest")


def pack_doubles(numbers: NDArray[Any]) -> bytes:
    return numbers.astype("<f8", copy=False).tobytes()


def unpack_doubles(runs: list[bytes]) -> NDArray[np.float64]:
    return np.frombuffer(b"".join(runs), "<f8")


def pack_varints(integers: NDArray[Any]) -> bytes:
    """Pads every varint to the length of the longest, which protobuf allows."""
    bits = integers.astype(np.int64, copy=False).view(np.uint64)
    length = max(1, (int(bits.max(initial=0)).bit_length() + 6) // 7)
    packed = np.empty((len(bits), length), np.uint8)
    for place in range(length):
        packed[:, place] = bits >> np.uint64(7 * place)
    packed[:, :-1] |= 0x80
    return packed.tobytes()


def as_dict(message: Message) -> dict[str, Any]:
    """Every field, with enums as their names in lower case and None for an absent value."""
    fields: dict[str, Any] = {}
    for field in message.DESCRIPTOR.fields:
        value = getattr(message, field.name)
        if field.has_presence and not message.HasField(field.name):
            value = None
        elif field.enum_type:
            known = field.enum_type.values_by_number.get(value)
            value = known.name.lower() if known else value
        elif isinstance(value, Message):
            value = as_dict(value)
        elif not isinstance(value, str | int | float):
            value = [as_dict(item) if field.message_type else item for item in value]
        fields[field.name] = value
    return fields
