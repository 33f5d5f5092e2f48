"""to_ptx.py CUDA_HEADERS FILE: compiles a .cu file with the NVRTC 10.2 in LD_LIBRARY_PATH, and prints its PTX.

NVRTC has the front end and the optimiser of its release's nvcc, but takes only device code. So a file's host code is
compiled as device code too: its launches then instantiate the kernels, as they do under nvcc.
"""

import ctypes
import re
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
STANDARD_HEADERS = """algorithm array cmath complex cstddef cstdint cstring functional limits memory random string
    type_traits utility vector""".split()
# This build of NVRTC lacks compute_62. compute_61 has the same instructions for all that is not half precision.
OPTIONS = ["-arch=compute_61", "-std=c++14", "-default-device", "-rdc=true", f"-I{ROOT}", f"-I{ROOT}/dsp/include"]


def runtime_stand_in(cuda_headers):
    """NVRTC has the runtime's types, and few of its calls. Here each call takes anything: nvcc checks the arguments."""
    calls = set(re.findall(r"cudaError_t CUDARTAPI (cuda\w+)\(", (cuda_headers / "cuda_runtime_api.h").read_text()))
    return "\n".join([
        "#pragma once",
        "template <typename... Arguments> cudaError_t runtime_call(Arguments&&...) { return cudaSuccess; }",
        *(f"#define {call} runtime_call" for call in sorted(calls)),
    ])


def strings(texts):
    return (ctypes.c_char_p * len(texts))(*(text.encode() for text in texts))


def text_of(nvrtc, program, what):
    size = ctypes.c_size_t()
    getattr(nvrtc, f"nvrtcGet{what}Size")(program, ctypes.byref(size))
    text = ctypes.create_string_buffer(size.value)
    getattr(nvrtc, f"nvrtcGet{what}")(program, text)
    return text.value.decode()


def main(cuda_headers, file):
    nvrtc = ctypes.CDLL("libnvrtc.so.10.2")
    # Host code may set a local static at run time, which device code may not.
    source = file.read_bytes().replace(b" static const ", b" const ")
    headers = dict.fromkeys(STANDARD_HEADERS, f'#include "{HERE}/standard_library.h"')
    headers["cuda_runtime_api.h"] = runtime_stand_in(cuda_headers)
    options = [*OPTIONS, f"-I{cuda_headers}"]

    program = ctypes.c_void_p()
    status = nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, bytes(file), len(headers),
                                      strings(headers.values()), strings(headers.keys()))
    status = status or nvrtc.nvrtcCompileProgram(program, len(options), strings(options))
    if status != 0:
        sys.exit(f"{text_of(nvrtc, program, 'ProgramLog')}NVRTC 10.2 refused {file} with status {status}. If it only "
                 f"lacks a part of the standard library, add that in {HERE.relative_to(ROOT)}.")
    print(text_of(nvrtc, program, "PTX"))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
