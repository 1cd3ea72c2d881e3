"""Writes the layer's tables of commands, formats and structs, as X macros.

usage: registry.py VK_XML OUTPUT API_H...

The headers add what an old vk.xml lacks, so that every build follows the same parts of Vulkan."""

from __future__ import annotations

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

# The commands that run the shaders of a bind point. Graphs have bind points of their own.
ACTIONS = {
    "GRAPHICS": "vkCmdDraw",
    "COMPUTE": "vkCmdDispatch(?!(Data)?Graph)",
    "RAY_TRACING": "vkCmdTraceRays",
}
# The create infos whose chains could change what a check has to assume.
WATCHED = re.compile(
    "Vk((Graphics|Compute|RayTracing)Pipeline|PipelineShaderStage|Shader|PipelineLayout"
    "|DescriptorSetLayout|(Buffer|Image)(View)?)CreateInfo(KHR|EXT)?"
)
LEVELS = {
    "INSTANCE": ("VkInstance", "VkPhysicalDevice"),
    "DEVICE": ("VkDevice", "VkQueue", "VkCommandBuffer"),
}
SCALARS = {"UINT": "UNSIGNED", "SINT": "SIGNED", "BOOL": "NONE"}


@dataclass
class Registry:
    commands: dict[str, list[str]] = field(default_factory=dict)  # the types of their parameters
    aliases: dict[str, str] = field(default_factory=dict)
    formats: dict[int, tuple[int, str]] = field(default_factory=dict)  # texel size and scalar kind
    # Of the plain formats of Vulkan 1.0: the names of their components, and whether all are halves.
    components: dict[int, tuple[str, bool]] = field(default_factory=dict)
    structs: set[int] = field(default_factory=set)


def is_vulkan(element: Element, attribute: str = "api") -> bool:
    return "vulkan" in element.get(attribute, "vulkan").split(",")


def enum_values(root: Element) -> dict[str, int]:
    values = {}
    for parent in [*root.iter("enums"), *root.iter("feature"), *root.iter("extension")]:
        for enum in parent.iter("enum"):
            if "offset" in enum.attrib:
                block = int(enum.get("extnumber") or parent.attrib["number"]) - 1
                values[enum.attrib["name"]] = 10**9 + 1000 * block + int(enum.attrib["offset"])
            elif enum.get("value", "").isdigit():
                values[enum.attrib["name"]] = int(enum.attrib["value"])
    return values


def read_commands(root: Element, registry: Registry) -> None:
    """Only those that vulkan_core.h declares."""
    owners = [feature for feature in root.findall("feature") if is_vulkan(feature)]
    owners += [e for e in root.iter("extension") if is_vulkan(e, "supported")]
    declared = {
        command.attrib["name"]
        for owner in owners
        for part in owner.findall("require")
        for command in part.findall("command")
        if is_vulkan(part) and "platform" not in owner.attrib
    }
    for command in filter(is_vulkan, root.findall("commands/command")):
        name = command.get("name") or command.findtext("proto/name", "")
        if name in declared and "alias" in command.attrib:
            registry.aliases[name] = command.attrib["alias"]
        elif name in declared:
            texts = ["".join(p.itertext()) for p in command.findall("param") if is_vulkan(p)]
            registry.commands[name] = [re.sub(r"\s*\w+$", "", text) for text in texts]


def read_xml(path: Path) -> Registry:
    root = ElementTree.parse(path).getroot()
    registry = Registry()
    read_commands(root, registry)
    values = enum_values(root)
    for entry in root.findall("formats/format"):
        scalar = SCALARS.get(entry.findall("component")[0].attrib["numericFormat"], "FLOAT")
        if "S10_5" in entry.attrib["name"]:  # old registries take its fixed point for an integer
            scalar = "FLOAT"
        registry.formats[values[entry.attrib["name"]]] = int(entry.attrib["blockSize"]), scalar
        if values[entry.attrib["name"]] < 10**9 and "compressed" not in entry.attrib:
            names = "".join(part.attrib["name"] for part in entry.findall("component"))
            has_halves = entry.attrib["name"].endswith("16_SFLOAT")
            registry.components[values[entry.attrib["name"]]] = names, has_halves
    for struct in root.findall("types/type"):
        if any(WATCHED.fullmatch(name) for name in struct.get("structextends", "").split(",")):
            registry.structs.add(values[struct.findall("member")[0].attrib["values"]])
    return registry


def add_declarations(registry: Registry, header: str) -> None:
    for name, parameters in re.findall(r"\(\*PFN_(\w+)\)\((.*?)\);", header, re.DOTALL):
        registry.commands.setdefault(name, [" ".join(p.split()) for p in parameters.split(",")])
        if not name[-1].isupper():
            registry.aliases[name + "KHR"] = name
    registry.aliases.update(re.findall(r"ALIAS\((\w+), (\w+)\)", header))
    for first, last, size, scalar in re.findall(r"FORMATS\((\d+), (\d+), (\d+), (\w+)\)", header):
        for value in range(int(first), int(last) + 1):
            registry.formats.setdefault(value, (int(size), scalar))
    registry.structs.update(map(int, re.findall(r"STRUCT\((\d+)\)", header)))
    for alias in registry.aliases:
        registry.commands.pop(alias, None)


def colour_mask(components: str) -> int:
    return sum(1 << i for i, name in enumerate("RGBA") if name in components)


def tables(registry: Registry) -> dict[str, list[str]]:
    rows: dict[str, list[str]] = {"ACTIONS": []}
    for level, handles in LEVELS.items():
        names = sorted(name for name, types in registry.commands.items() if types[0] in handles)
        rows[f"{level}_COMMANDS"] = [name[2:] for name in names]
        rows[f"{level}_ALIASES"] = [
            f"{name[2:]}, {alias[2:]}" for alias, name in registry.aliases.items() if name in names
        ]
    for name, types in sorted(registry.commands.items()):
        parameters = ", ".join(f"{kind} p{i}" for i, kind in enumerate(types))
        arguments = ", ".join(f"p{i}" for i in range(len(types)))
        rows[f"SIGNATURE_{name[2:]}"] = [f"{name[2:]}, ({parameters}), ({arguments})"]
        for point, pattern in ACTIONS.items():
            if re.match(pattern, name):
                rows["ACTIONS"].append(f"{name[2:]}, {point}, ({parameters}), ({arguments})")
    rows["FORMATS"] = [f"{k}, {size}, {kind}" for k, (size, kind) in registry.formats.items()]
    rows["ATTACHMENT_FORMATS"] = [
        f"{k}, {colour_mask(components)}, {has_halves:d}, {'D' in components:d}"
        for k, (components, has_halves) in registry.components.items()
    ]
    rows["CHAINED_STRUCTS"] = [str(value) for value in sorted(registry.structs)]
    return rows


def main() -> None:
    xml, output, *headers = map(Path, sys.argv[1:])
    registry = read_xml(xml)
    add_declarations(registry, "".join(header.read_text() for header in headers))
    text = "/* Written by registry.py. */\n#pragma once\n"
    for name, rows in tables(registry).items():
        text += f"\n#define {name}(X)" + "".join(f" \\\n    X({row})" for row in rows) + "\n"
    output.write_text(text)


if __name__ == "__main__":
    main()
