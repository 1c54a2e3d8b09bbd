"""Random messages of the conformance schemas, and checks that a table holds their values.

`arrow` and `spark` import this once they run in their referee's Python.
"""

import io
import os
import random
import struct
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "debug"
TYPES = {
    "proto3": "protobuf_test_messages.proto3.TestAllTypesProto3",
    "proto2": "protobuf_test_messages.proto2.TestAllTypesProto2",
    "edition2023": "protobuf_test_messages.editions.TestAllTypesEdition2023",
}
TIMES = ("google.protobuf.Timestamp", "google.protobuf.Duration")
# Field 9999 as a varint, which no type has.
UNKNOWN = b"\xf8\xf0\x04\x07"

pa = import_module("pyarrow")
descriptor_pb2, factory, proto, unknown_fields = (
    import_module(f"google.protobuf.{name}")
    for name in ["descriptor_pb2", "message_factory", "proto", "unknown_fields"]
)


def fields_of(message_type: Any) -> list[Any]:
    """A MessageSet's extensions have no columns."""
    is_set = message_type.GetOptions().message_set_wire_format
    extensions = [] if is_set else message_type.file.pool.FindAllExtensions(message_type)
    return [*message_type.fields, *extensions]


def value_of(message: Any, field: Any) -> Any:
    return message.Extensions[field] if field.is_extension else getattr(message, field.name)


def is_map(field: Any) -> bool:
    return bool(field.message_type and field.message_type.GetOptions().map_entry)


def random_scalar(field: Any, dice: random.Random) -> Any:
    if field.enum_type:
        numbers = [it.number for it in field.enum_type.values]
        return dice.choice(numbers if field.enum_type.is_closed else [*numbers, 77, -5])
    for cpp_type, low, high in [
        (field.CPPTYPE_INT32, -(2**31), 2**31),
        (field.CPPTYPE_INT64, -(2**63), 2**63),
        (field.CPPTYPE_UINT32, 0, 2**32),
        (field.CPPTYPE_UINT64, 0, 2**64),
    ]:
        if field.cpp_type == cpp_type:
            return dice.choice([low, high - 1, 0, 1, dice.randrange(low, high)])
    if field.type == field.TYPE_BOOL:
        return dice.random() < 0.5
    if field.type == field.TYPE_STRING:
        return "".join(dice.choices('a=,"\0\né漢🍵', k=dice.randrange(5)))
    if field.type == field.TYPE_BYTES:
        return dice.randbytes(dice.randrange(5))
    return dice.choice([0.0, -0.0, float("inf"), float("nan"), 1e-40, dice.uniform(-1e9, 1e9)])


def fill(message: Any, dice: random.Random, depth: int) -> None:
    message.SetInParent()
    if message.DESCRIPTOR.full_name in TIMES:
        # From the year 1 to 9999, and half of them finer than their columns.
        first, end = -62135596800 * 10**9, 253402300800 * 10**9
        nanos = dice.choice([first, end - 1, -1, dice.randrange(first, end)])
        message.FromNanoseconds(dice.choice([nanos, nanos // 1000 * 1000]))
        return
    fields = fields_of(message.DESCRIPTOR) if depth < 4 else []
    for field in dice.sample(fields, min(len(fields), dice.randrange(40 >> depth))):
        values = value_of(message, field)
        for _ in range(dice.randrange(4) if field.is_repeated else 1):
            if is_map(field):
                key_field, value_field = field.message_type.fields
                key = random_scalar(key_field, dice)
                if value_field.message_type:
                    fill(values[key], dice, depth + 1)
                else:
                    values[key] = random_scalar(value_field, dice)
            elif field.message_type:
                fill(values.add() if field.is_repeated else values, dice, depth + 1)
            elif field.is_repeated:
                values.append(random_scalar(field, dice))
            elif field.is_extension:
                message.Extensions[field] = random_scalar(field, dice)
            else:
                setattr(message, field.name, random_scalar(field, dice))
    is_special = message.DESCRIPTOR.file.package == "google.protobuf"
    if dice.random() < 0.2 and fields and not is_special:
        message.MergeFromString(UNKNOWN)


def canonical(message: Any) -> bytes:
    return bytes(message.SerializePartialToString(deterministic=True))


def check_value(field: Any, value: Any, cell: Any) -> None:
    assert cell.is_valid, field.full_name
    message_type = field.message_type
    if message_type and message_type.full_name in TIMES:
        # Parquet has no type for durations, so some engines see integers.
        expected = value.ToMicroseconds()
        found = cell.value if getattr(cell.type, "unit", "") == "us" else cell.as_py()
    elif message_type and message_type.file.name == "google/protobuf/wrappers.proto":
        return check_value(message_type.fields[0], value.value, cell)
    elif message_type and pa.types.is_struct(cell.type):
        return check_message(value, cell)
    elif message_type:
        expected, found = canonical(value), canonical(type(value).FromString(cell.as_py()))
    elif field.enum_type:
        names = [it.name for it in field.enum_type.values if it.number == value]
        expected, found = [*names, str(value)][0], cell.as_py()
    elif isinstance(value, float):
        expected, found = struct.pack("d", value), struct.pack("d", cell.as_py())
    else:
        expected, found = value, cell.as_py()
    assert found == expected, f"{field.full_name}: {found!r} is not {expected!r}"


def check_message(message: Any, row: Any) -> None:
    for field in fields_of(message.DESCRIPTOR):
        cell = row[f"[{field.full_name}]" if field.is_extension else field.name]
        value = value_of(message, field)
        if is_map(field):
            # Spark has no unsigned integers, and makes decimals of the widest.
            key_of = int if pa.types.is_decimal(cell.type.key_type) else lambda it: it
            cells = {key_of(entry[0].as_py()): entry[1] for entry in cell.values}
            assert (set(cells), len(cell)) == (set(value), len(value)), field.full_name
            for key, inner in cells.items():
                check_value(field.message_type.fields[1], value[key], inner)
        elif field.is_repeated:
            for element, inner in zip(value, cell.values, strict=True):
                check_value(field, element, inner)
        elif field.has_presence and not (
            message.HasExtension(field) if field.is_extension else message.HasField(field.name)
        ):
            assert not cell.is_valid, field.full_name
        else:
            check_value(field, value, cell)
    count = len(unknown_fields.UnknownFieldSet(message))
    assert row["_unknown_fields"].as_py() == (UNKNOWN * count or None)


def protomirror(*args: str | Path, data: bytes = b"") -> bytes:
    return subprocess.check_output([BIN / "protomirror", *args], input=data)


class Sample:
    """Random messages of one edition. Their `optional_int32` is their index."""

    def __init__(self, edition: str, seed: str, count: int, work: Path) -> None:
        self.schema = ["--descriptor-set", str(work / "set.binpb"), "--type", TYPES[edition]]
        folder = subprocess.check_output([ROOT / "scripts/referees", "conformance"], text=True)
        protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{folder.strip()}/include"]
        name = f"google/protobuf/test_messages_{edition}.proto"
        subprocess.run([*protoc, "--include_imports", name, "-o", self.schema[1]], check=True)
        files = descriptor_pb2.FileDescriptorSet.FromString(Path(self.schema[1]).read_bytes()).file
        self.message_class = factory.GetMessages(files)[TYPES[edition]]
        self.messages, dice = [self.message_class() for _ in range(count)], random.Random(seed)
        for index, message in enumerate(self.messages):
            fill(message, dice, 0)
            message.optional_int32 = index

    def write(self, path: Path, *flags: str) -> Path:
        """Writes the messages as our table."""
        stream = io.BytesIO()
        for message in self.messages:
            proto.serialize_length_prefixed(message, stream)
        arguments = [*self.schema, "--in-framing", "delimited", *flags]
        protomirror("convert", *arguments, "-o", path, data=stream.getvalue())
        return path

    def check_table(self, table: Any) -> None:
        """Checks each cell of a table that another engine has read."""
        table.validate(full=True)
        rows = sorted(table.to_struct_array(), key=lambda it: it["optional_int32"].as_py())
        for message, row in zip(self.messages, rows, strict=True):
            check_message(message, row)

    def check_file(self, path: Path, *flags: str) -> None:
        """Checks the messages that we read from a file or a folder."""
        stream, found = io.BytesIO(protomirror("convert", path, "--to", "binpb", *flags)), []
        while (message := proto.parse_length_prefixed(self.message_class, stream)) is not None:
            found.append(message)
        found.sort(key=lambda it: it.optional_int32)
        for ours, original in zip(found, self.messages, strict=True):
            assert canonical(ours) == canonical(original), f"{path}: row {ours.optional_int32}"
