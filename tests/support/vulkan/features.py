"""Lists every device feature of the Vulkan registry, as rows of a table in features.c."""

import sys
from pathlib import Path
from xml.etree import ElementTree

WANTED = ("VK_KHR", "VK_EXT", "VK_NV_cooperative_matrix2")
CORE = [f"VkPhysicalDeviceVulkan1{minor}Features" for minor in (1, 2, 3)]


def flags(struct: ElementTree.Element) -> list[str]:
    members = struct.findall("member")
    return [m.findtext("name", "") for m in members if m.findtext("type") == "VkBool32"]


def extensions_by_type(registry: ElementTree.Element) -> dict[str, str]:
    """Leaves out most vendors' extensions, and those whose types vulkan_core.h lacks."""
    found = {}
    for extension in registry.iterfind("extensions/extension"):
        name = extension.get("name", "")
        usable = "vulkan" in extension.get("supported", "").split(",")
        if usable and not extension.get("platform") and name.startswith(WANTED):
            found.update({t.get("name", ""): name for t in extension.iterfind("require/type")})
    return found


def rows(registry: ElementTree.Element) -> list[str]:
    structs = {t.get("name", ""): t for t in registry.iterfind("types/type[@category='struct']")}
    result = [
        f"FEATURE({flag}, features.{flag}, VkPhysicalDeviceFeatures2, "
        "VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, NULL)"
        for flag in flags(structs["VkPhysicalDeviceFeatures"])
    ]
    # The first row of a name counts, so the core's come before the extensions'.
    sources = [(name, "NULL") for name in CORE]
    sources += [(name, f'"{owner}"') for name, owner in extensions_by_type(registry).items()]
    for name, extension in sources:
        struct = structs.get(structs[name].get("alias", name)) if name in structs else None
        if struct is not None and "VkPhysicalDeviceFeatures2" in struct.get("structextends", ""):
            tag = struct.findall("member")[0].get("values")
            result += [f"FEATURE({f}, {f}, {name}, {tag}, {extension})" for f in flags(struct)]
    return result


if __name__ == "__main__":
    Path(sys.argv[2]).write_text("\n".join(rows(ElementTree.parse(sys.argv[1]).getroot())) + "\n")
