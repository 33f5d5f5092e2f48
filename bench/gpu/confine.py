"""A stream whose work runs on only some multiprocessors. It takes a green context, which changes no setting."""

import ctypes


def confined_stream(multiprocessors: int) -> int:
    driver = ctypes.CDLL("libcuda.so.1")

    def call(name: str, *arguments: object) -> None:
        if code := getattr(driver, name)(*arguments):
            raise RuntimeError(f"cannot confine the peers: {name} gave error {code}")

    whole, part = ctypes.create_string_buffer(1024), ctypes.create_string_buffer(1024)  # Each a CUdevResource.
    description, green, stream = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
    call("cuInit", 0)
    call("cuDeviceGetDevResource", 0, whole, 1)
    call("cuDevSmResourceSplitByCount", part, ctypes.byref(ctypes.c_uint(1)), whole, None, 0, multiprocessors)
    call("cuDevResourceGenerateDesc", ctypes.byref(description), part, 1)
    call("cuGreenCtxCreate", ctypes.byref(green), description, 0, 1)
    call("cuGreenCtxStreamCreate", ctypes.byref(stream), green, 1, 0)
    return stream.value or 0
