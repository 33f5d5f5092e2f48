# A stream type's folder needs no line here. Its own operations belong to the processors.
file(GLOB node_sources CONFIGURE_DEPENDS nodes/*/*.cpp)
file(GLOB node_loops CONFIGURE_DEPENDS nodes/*/cpu_loop.cpp)
file(GLOB node_kernels CONFIGURE_DEPENDS nodes/*/*.cu)
list(REMOVE_ITEM node_sources ${node_loops})

# The two processors, and the library's transforms on top of them.
spectrad_library(spectrad_core
  library/convolution.cpp library/device.cpp library/fft.cpp library/half.cpp
  transforms/bank.cpp transforms/direct_bank.cpp transforms/fast_size.cpp transforms/staged_fft.cpp
  transforms/strided_fft.cpp)
set_target_properties(spectrad_core PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
target_link_libraries(spectrad_core PRIVATE Threads::Threads)

if(SPECTRAD_FFTW)
  set(loops
    cpu/band_loops.cpp cpu/decode_loop.cpp cpu/loops.cpp cpu/mel_loops.cpp cpu/multiply_loop.cpp
    cpu/resample_loop.cpp cpu/spectrum_loops.cpp ${node_loops})
  target_sources(spectrad_core PRIVATE cpu/cpu_processor.cpp cpu/fftw_fft.cpp cpu/paired_rfft.cpp ${loops})
  target_link_libraries(spectrad_core PRIVATE PkgConfig::fftw3f PkgConfig::fftw3)
  # Nothing reads errno or the floating-point flags, and a loop that must keep them right is not vectorised.
  set_source_files_properties(${loops} PROPERTIES COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math")
else()
  target_sources(spectrad_core PRIVATE cpu/absent.cpp)
endif()

if(SPECTRAD_HAS_CUDA)
  target_sources(spectrad_core PRIVATE
    cuda/cuda_processor.cpp cuda/cufft_fft.cpp cuda/decode_kernels.cu cuda/direct_kernel.cu cuda/fused_kernel.cu
    cuda/large_kernel.cu cuda/matrix_kernels.cu cuda/multiply_kernels.cu cuda/planes_kernel.cu cuda/resample_kernel.cu
    cuda/runtime.cpp cuda/wide_kernel.cu ${node_kernels})
  target_link_libraries(spectrad_core PRIVATE CUDA::cudart CUDA::cufft)
else()
  target_sources(spectrad_core PRIVATE cuda/absent_processor.cpp)
endif()

# The same code for other programs. As a shared library, it needs nothing of CUDA or FFTW from their builds.
add_library(spectrad_shared SHARED $<TARGET_OBJECTS:spectrad_core>)
add_library(spectrad::dsp ALIAS spectrad_shared)
set_target_properties(spectrad_shared PROPERTIES
  OUTPUT_NAME spectrad EXPORT_NAME dsp VERSION ${PROJECT_VERSION} SOVERSION 0 LINKER_LANGUAGE CXX)
target_include_directories(spectrad_shared INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(spectrad_shared INTERFACE cxx_std_14)
target_link_libraries(spectrad_shared PRIVATE spectrad_core)

if(NOT SPECTRAD_DAEMON)
  return()
endif()

# What the daemon adds: lanes, shared buffers and the streams.
spectrad_library(spectrad_dsp
  backend/joiner.cpp backend/open.cpp
  cpu/cpu_backend.cpp
  cuda/managed_buffer.cpp  # Needs no CUDA, so that its rules can be tested against a model anywhere.
  graph/analyzer_thread.cpp graph/clip.cpp graph/clip_marks.cpp graph/frame_output.cpp graph/graph.cpp
  graph/graph_setup.cpp graph/halves.cpp graph/host_runner.cpp graph/interleave.cpp graph/interval_schedule.cpp
  graph/resample.cpp graph/resolve.cpp graph/rings.cpp graph/scale.cpp
  graph/shared_spectra.cpp graph/sizing.cpp graph/spec.cpp graph/steering.cpp
  nodes/registry.cpp ${node_sources}
  schema/local_time.cpp schema/response.cpp schema/schedule.cpp tables/fused.cpp tables/window.cpp
  transforms/fir_design.cpp transforms/fir_matrix.cpp)
target_link_libraries(spectrad_dsp PUBLIC spectrad_core spectrad_reference fmt::fmt Threads::Threads)

if(SPECTRAD_HAS_CUDA)
  target_sources(spectrad_dsp PRIVATE
    cuda/buffers.cpp cuda/cuda_backend.cpp cuda/cuda_lane.cpp cuda/floors.cu cuda/gpu.cpp)
  target_link_libraries(spectrad_dsp PRIVATE CUDA::cudart)
else()
  target_sources(spectrad_dsp PRIVATE cuda/absent_backend.cpp)
endif()

# Links no back end: the answers must be independent of what they check.
spectrad_library(spectrad_reference
  reference/fft.cpp reference/filter.cpp reference/match.cpp reference/mel.cpp reference/samples.cpp
  reference/spectrum.cpp reference/tones.cpp reference/transforms.cpp)

# Optimising instrumented code is slow, so the preset asan-quick does so only where the tests spend their time.
if(SPECTRAD_SANITIZE)
  target_compile_options(spectrad_core PRIVATE $<$<CONFIG:Debug>:-O1>)
  target_compile_options(spectrad_reference PRIVATE $<$<CONFIG:Debug>:-O1>)
endif()
