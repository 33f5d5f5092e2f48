"""Fails if a folder includes one that it may not. docs/architecture.md says what each is for."""

import re
import subprocess
import sys
from fnmatch import fnmatch
from pathlib import Path

BACKEND = ["dsp/ops", "dsp/schema", "dsp/tables", "dsp/backend"]
GRAPH = [*BACKEND, "dsp/graph", "dsp/reference"]
COMMON = ["protocol", "dsp/schema", "daemon/common"]
CAPTURE = [*COMMON, "dsp/ops", "dsp/graph", "daemon/capture"]
PIPELINE = [*CAPTURE, "dsp/backend", "daemon/pipeline"]
STORE = [*COMMON, "daemon/reading", "daemon/store"]
SINK = [*COMMON, "daemon/sinks/sink.hpp", "daemon/sinks/listener.hpp", "daemon/sinks/description.hpp"]
SERVICE = [*PIPELINE, *STORE,
           "dsp/cuda/gpu.hpp", "dsp/nodes/registry.hpp", "daemon/sinks", "daemon/config", "daemon/service"]
OWN_OPERATIONS = "dsp/nodes/*/ops.hpp"

# What each may include besides itself and the public headers. The first folder that fits a file is its own.
MAY_INCLUDE: dict[str, list[str]] = {
    "dsp/include": [],
    "dsp/ops": [],
    "dsp/schema": ["dsp/ops/common.hpp", "dsp/ops/decode.hpp"],
    "dsp/tables": ["dsp/ops", "dsp/schema"],
    "dsp/backend/open.*": [*BACKEND, "dsp/cpu", "dsp/cuda"],
    "dsp/backend": ["dsp/ops", OWN_OPERATIONS],
    "dsp/cpu": [*BACKEND, OWN_OPERATIONS],
    "dsp/cuda": [*BACKEND, OWN_OPERATIONS],
    "dsp/transforms": BACKEND,
    "dsp/library": [*BACKEND, "dsp/cpu", "dsp/cuda", "dsp/transforms"],
    "dsp/graph": [*BACKEND, "dsp/reference/samples.hpp"],
    "dsp/reference": ["dsp/ops", "dsp/nodes"],
    "dsp/nodes/registry.*": [*GRAPH, "dsp/nodes"],
    "dsp/nodes/*/self_test.cpp": [*GRAPH, "dsp/nodes"],
    "dsp/nodes/*/cpu_loop.cpp": [*BACKEND, "dsp/cpu"],
    "dsp/nodes/*/*.cu": [*BACKEND, "dsp/cuda"],
    "dsp/nodes/*": [*GRAPH, "dsp/transforms", "dsp/nodes/shared"],
    "protocol": [],
    "clients/cpp": ["protocol"],
    "daemon/common": COMMON,
    "daemon/capture": CAPTURE,
    "daemon/pipeline": PIPELINE,
    "daemon/reading": COMMON,
    "daemon/store": STORE,
    "daemon/sinks/store": [*SINK, *STORE, "daemon/sinks/clips"],
    "daemon/sinks/mqtt": STORE,
    "daemon/sinks/*/*": SINK,
    "daemon/sinks": [*COMMON, "daemon/pipeline", "daemon/reading"],
    "daemon/models": [*COMMON, "dsp/graph"],
    "daemon/config": [*CAPTURE, "dsp/backend", "dsp/nodes/registry.hpp", "daemon/*/settings.hpp", "daemon/models"],
    "daemon/service": SERVICE,
    "tools/export": [*STORE, "daemon/sinks/npy"],
    "tools/tap": [*COMMON, "daemon/reading"],
    "tools/monitor/history": [*STORE, "tools/export", "tools/monitor"],
    "tools/monitor": [*COMMON, "daemon/reading"],
    "tools/analyze": SERVICE,
    "tools/fft": SERVICE,
    "tools/bench": ["dsp", *SERVICE],
    "tools/selftest": ["dsp", *SERVICE, "tools/bench"],
    "tools": SERVICE,
    "bench": ["dsp"],
}


def lies_in(path: str, place: str) -> bool:
    return fnmatch(path, place) or fnmatch(path, f"{place}/*")


def is_allowed(source: str, header: str) -> bool:
    own = next(place for place in MAY_INCLUDE if lies_in(source, place))
    home = [str(Path(source).parent)] if "*" in own else [own]
    return any(lies_in(header, place) for place in ["spectrad", *home, *MAY_INCLUDE[own]])


def main() -> int:
    assert not is_allowed("dsp/nodes/mel/mel.cpp", "dsp/nodes/level/level.hpp")
    assert not is_allowed("daemon/service/tail.cpp", "dsp/nodes/level/level.hpp")
    assert not is_allowed("dsp/graph/graph.cpp", "daemon/common/log.hpp")
    command = ["git", "grep", "--untracked", '^#include "', "--", "*.?pp", "*.cu", "*.cuh", ":!tests", ":!.ci"]
    includes = re.findall(r'^(.*?):#include "(.*?)"', subprocess.check_output(command, text=True), re.M)
    faults = [f"{source} may not include {header}" for source, header in includes if not is_allowed(source, header)]
    print("\n".join(faults) or f"{len(includes)} includes keep to the layers")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
