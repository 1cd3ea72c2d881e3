"""Writes spvd_passes_identity(), a hash of what decides the passes' output.

usage: identity.py OUTPUT COMPILER FILE...
"""

import hashlib
import sys
from pathlib import Path


def main() -> None:
    digest = hashlib.sha256(sys.argv[2].encode())
    for name in sys.argv[3:]:
        digest.update(hashlib.sha256(Path(name).read_bytes()).digest())
    Path(sys.argv[1]).write_text(
        '#include "passes/passes.h"\n\n'
        "const char *spvd_passes_identity(void)\n"
        f'{{\n    return "{digest.hexdigest()[:32]}";\n}}\n',
        encoding="utf-8",
    )


if __name__ == "__main__":
    main()
