# The compiled contenders of bench/run, which builds this.

add_executable(contender EXCLUDE_FROM_ALL contender.cpp plain_fftw.cpp)
spectrad_target(contender)
target_link_libraries(contender PRIVATE spectrad_dsp PkgConfig::fftw3f)
# A peer is given its best form: code for this very CPU.
set_source_files_properties(plain_fftw.cpp PROPERTIES COMPILE_OPTIONS "-march=native;-ffast-math")

if(SPECTRAD_HAS_CUDA)
  add_executable(gpu_contender EXCLUDE_FROM_ALL
    gpu/array_works.cpp gpu/batches.cpp gpu/confine.cpp gpu/contender.cpp gpu/convolution_works.cpp gpu/floors.cu
    gpu/stream_works.cpp gpu/timing.cpp)
  spectrad_target(gpu_contender)
  target_link_libraries(gpu_contender PRIVATE spectrad_dsp CUDA::cudart)
endif()
