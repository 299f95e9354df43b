"""Writes docs/reference.md from the comments and options in the spec's protos.

With --check it only fails if that page is out of date.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "reference.md"
INTRODUCTION = """# Spec reference

Every key of a spec. [Training](training.md) explains how they work together. This page is
generated from `proto/tabserve/v1/spec.proto` by `./run reference`.
"""
Field = descriptor_pb2.FieldDescriptorProto
SCALARS = {
    Field.TYPE_BOOL: "true or false",
    Field.TYPE_DOUBLE: "number",
    Field.TYPE_INT32: "whole number",
    Field.TYPE_INT64: "whole number",
    Field.TYPE_STRING: "text",
}
BOUNDS = {"at_least": "≥", "above": ">", "at_most": "≤", "below": "<"}


def compile_protos() -> descriptor_pb2.FileDescriptorSet:
    with tempfile.NamedTemporaryFile() as output:
        flags = [
            "--include_imports",
            "--include_source_info",
            f"--descriptor_set_out={output.name}",
        ]
        subprocess.run(
            ["protoc", "-Iproto", *flags, "proto/tabserve/v1/spec.proto"], cwd=ROOT, check=True
        )
        return descriptor_pb2.FileDescriptorSet.FromString(output.read())


class Reference:
    def __init__(self, files: descriptor_pb2.FileDescriptorSet) -> None:
        self.pool = descriptor_pool.DescriptorPool()
        # These three are by full name, with a leading dot.
        self.messages: dict[str, descriptor_pb2.DescriptorProto] = {}
        self.enums: dict[str, descriptor_pb2.EnumDescriptorProto] = {}
        self.comments: dict[str, str] = {}
        # The messages that have a section, in order, with their titles.
        self.titles = {".tabserve.spec.Spec": "spec"}
        for file in files.file:
            self.pool.Add(file)
            comments = {
                tuple(at.path): at.leading_comments for at in file.source_code_info.location
            }
            self.index(f".{file.package}", file.message_type, file.enum_type, (4,), comments)

    def index(self, scope: str, messages: list, enums: list, path: tuple, comments: dict) -> None:
        self.enums |= {f"{scope}.{enum.name}": enum for enum in enums}
        for position, message in enumerate(messages):
            name, at = f"{scope}.{message.name}", (*path, position)
            self.messages[name] = message
            self.comments[name] = " ".join(comments.get(at, "").split())
            for number, field in enumerate(message.field):
                self.comments[f"{name}.{field.name}"] = " ".join(
                    comments.get((*at, 2, number), "").split()
                )
            self.index(name, message.nested_type, message.enum_type, (*at, 3), comments)

    def options(self, holder: Field | descriptor_pb2.DescriptorProto) -> dict:
        kind = self.pool.FindMessageTypeByName(holder.options.DESCRIPTOR.full_name)
        parsed = message_factory.GetMessageClass(kind).FromString(
            holder.options.SerializeToString()
        )
        return {option.name: value for option, value in parsed.ListFields()}

    def value_of(self, field: Field) -> str:
        """How one value of the field is written."""
        if field.type == Field.TYPE_ENUM:
            return ", ".join(
                f"`{value.name.lower()}`" for value in self.enums[field.type_name].value
            )
        if field.type != Field.TYPE_MESSAGE:
            options = self.options(field)
            bounds = [
                f"{sign} {options[name]:.10g}" for name, sign in BOUNDS.items() if name in options
            ]
            return f"{SCALARS[field.type]} {' and '.join(bounds)}".strip()
        message = self.messages[field.type_name]
        if message.name == "Node":
            return "YAML"
        if self.options(message).get("by_shape") and not self.is_step(field):
            return ", or ".join(self.form_of(form) for form in message.field)
        plain = (
            message.name.lower() if message.name in ("Step", "Branch", "Splitter") else field.name
        )
        title = self.titles.setdefault(field.type_name, plain)
        return f"[{title}](#{title})"

    def is_step(self, field: Field) -> bool:
        return any(field is kind for kind in self.messages[".tabserve.spec.Step"].field)

    def form_of(self, field: Field) -> str:
        if field.label != Field.LABEL_REPEATED:
            return self.value_of(field)
        parts = self.messages[field.type_name].field if field.type == Field.TYPE_MESSAGE else []
        if [part.name for part in parts] == ["key", "value"]:
            return f"map to ({self.form_of(parts[1])})"
        return f"list of ({self.value_of(field)})"

    def row(self, scope: str, field: Field) -> str:
        default = (
            field.default_value.lower() if field.type == Field.TYPE_ENUM else field.default_value
        )
        default = "required" if self.options(field).get("needed") else default
        meaning = self.comments[f"{scope}.{field.name}"]
        if not meaning and field.type == Field.TYPE_MESSAGE:
            meaning = self.comments[field.type_name].split(". ")[0].removesuffix(".")
            meaning += "." if meaning else ""
        if self.options(field).get("stands_alone"):
            meaning = f"{meaning} May be written alone, in place of the map.".strip()
        cells = [f"`{field.name}`", self.form_of(field), default, meaning]
        return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"

    def section(self, name: str) -> str:
        message = self.messages[name]
        lines = [f"## {self.titles[name]}", "", self.comments[name], ""]
        if self.options(message).get("by_shape"):
            lines.append(
                "Takes: " + ", or ".join(self.form_of(form) for form in message.field) + "."
            )
        elif message.field:
            lines += ["| Key | Takes | Default | Meaning |", "|---|---|---|---|"]
            lines += [self.row(name, field) for field in message.field]
        return "\n".join(lines).replace("\n\n\n\n", "\n\n").strip() + "\n"

    def page(self) -> str:
        sections: list[str] = []
        # Writing a section adds the titles of those that it links to.
        while len(sections) < len(self.titles):
            sections.append(self.section(list(self.titles)[len(sections)]))
        return "\n".join([INTRODUCTION, *sections])


if __name__ == "__main__":
    page = Reference(compile_protos()).page()
    if "--check" not in sys.argv:
        PAGE.write_text(page)
    elif PAGE.read_text() != page:
        sys.exit("docs/reference.md is out of date. Run ./run reference.")
