include(GoogleTest)

set(SPECTRAD_TEST_DATA ${PROJECT_SOURCE_DIR}/../shared/data
    CACHE PATH "Outside audio; tests that need it skip without it")

add_library(alsa_rig MODULE rigs/alsa_plugin.cpp)
spectrad_target(alsa_rig)
target_compile_definitions(alsa_rig PRIVATE PIC)  # Or ALSA's macros declare the plugin as built in.
target_link_libraries(alsa_rig PRIVATE PkgConfig::alsa)

add_library(cuda_fault MODULE rigs/cuda_fault.cpp)
spectrad_target(cuda_fault)
target_link_libraries(cuda_fault PRIVATE ${CMAKE_DL_LIBS})

add_library(fftw_fault MODULE rigs/fftw_fault.cpp)
spectrad_target(fftw_fault)
target_link_libraries(fftw_fault PRIVATE ${CMAKE_DL_LIBS})

add_executable(spectrad_with_extremes rigs/extremes_type.cpp ../tools/main.cpp)
spectrad_target(spectrad_with_extremes)
target_link_libraries(spectrad_with_extremes PRIVATE spectrad_commands)

spectrad_library(test_support
  rigs/alsa_rig.cpp rigs/model_launcher.cpp rigs/tegra_model.cpp support/audio.cpp support/files.cpp
  support/live_spectra.cpp support/process.cpp support/station.cpp support/witness.cpp)
target_link_libraries(test_support PUBLIC spectrad_service spectrad_reference GTest::gtest PRIVATE PkgConfig::sndfile)
list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
target_compile_definitions(test_support
  PRIVATE SPECTRAD_TEST_DATA="${SPECTRAD_TEST_DATA}" SPECTRAD_EMULATOR="${emulator}")
add_dependencies(test_support alsa_rig cuda_fault)

# Labels: `threads` also runs under ThreadSanitizer; `native` means nothing when emulated or sanitized.
function(spectrad_tests name label)
  add_executable(${name} ${ARGN})
  spectrad_target(${name})
  spectrad_optimise_lightly(${name})
  target_link_libraries(${name} PRIVATE test_support GTest::gtest_main)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES LABELS ${label} TIMEOUT 600)
endfunction()

add_subdirectory(library)
spectrad_tests(dsp_tests dsp
  dsp/array_test.cpp dsp/beam_test.cpp dsp/camera_test.cpp dsp/clock_test.cpp dsp/continuity_test.cpp
  dsp/decode_test.cpp dsp/filter_test.cpp dsp/fused_test.cpp dsp/graph_test.cpp dsp/halves_test.cpp dsp/level_test.cpp
  dsp/match_test.cpp dsp/mel_test.cpp dsp/meter_standards_test.cpp dsp/meter_test.cpp dsp/mix_test.cpp
  dsp/model_test.cpp dsp/offset_test.cpp dsp/ports_test.cpp dsp/reference_test.cpp dsp/resample_test.cpp
  dsp/sharing_test.cpp dsp/spectrum_test.cpp dsp/tracks_test.cpp dsp/vectors_test.cpp dsp/vibration_test.cpp
  dsp/window_test.cpp)
spectrad_tests(daemon_tests threads
  daemon/alsa_test.cpp daemon/analyzer_thread_test.cpp daemon/backlog_test.cpp daemon/config_test.cpp
  daemon/kernel_trial_test.cpp daemon/managed_test.cpp daemon/notice_test.cpp daemon/pipeline_test.cpp
  daemon/publish_test.cpp daemon/sample_clock_test.cpp daemon/sink_test.cpp daemon/slow_model_test.cpp
  daemon/store_test.cpp daemon/timeline_test.cpp daemon/writer_clock_test.cpp)
spectrad_tests(file_tests files daemon/file_test.cpp)
target_link_libraries(file_tests PRIVATE PkgConfig::sndfile)
spectrad_tests(tap_tests tap daemon/tap_test.cpp)
target_link_libraries(tap_tests PRIVATE spectrad_tap)
spectrad_tests(subscriber_tests threads clients/subscriber_test.cpp)
spectrad_tests(live_tests threads
  live/auto_kernels_test.cpp live/fault_test.cpp live/live_test.cpp live/reload_test.cpp)
add_dependencies(live_tests spectrad)

if(NOT SPECTRAD_SANITIZE)  # A sanitizer has its own malloc, and its own idea of memory.
  spectrad_tests(resource_tests native
    live/allocation_test.cpp live/counter_test.cpp live/load_test.cpp live/soak_test.cpp)
  target_link_libraries(resource_tests PRIVATE spectrad_commands ${CMAKE_DL_LIBS})
  add_dependencies(resource_tests spectrad)
endif()

if(NOT CMAKE_CROSSCOMPILING)
  # The distribution's Python has the distribution's NumPy, SciPy and pyzmq.
  find_program(SPECTRAD_PYTHON python3 HINTS /usr/bin)
  file(GLOB command_tests CONFIGURE_DEPENDS commands/test_*.py library/test_*.py)

  # tests/commands needs the Python that the Python package does. JetPack 4 has 3.6, which serves only tests/library.
  execute_process(COMMAND ${SPECTRAD_PYTHON} --version OUTPUT_VARIABLE python_version)
  string(REGEX MATCH "[0-9.]+" python_version "${python_version}")
  set(skip_reason "")
  set(after_tests "")
  if(python_version AND python_version VERSION_LESS 3.8)
    set(skip_reason "Skipped tests/commands, which needs Python 3.8 or newer: SPECTRAD_PYTHON is ${python_version}")
    set(after_tests "set(CTEST_CUSTOM_POST_TEST [[echo \"${skip_reason}\"]])\n")  # ctest itself gives no reason.
  endif()
  file(WRITE ${PROJECT_BINARY_DIR}/CTestCustom.cmake "${after_tests}")

  set(environment
    SPECTRAD_BUILD=${PROJECT_BINARY_DIR} SPECTRAD_TEST_DATA=${SPECTRAD_TEST_DATA}
    SPECTRAD_SANITIZE=${SPECTRAD_SANITIZE})
  foreach(file IN LISTS command_tests)
    get_filename_component(name ${file} NAME_WE)
    if(skip_reason AND file MATCHES "/commands/[^/]*$")
      add_test(NAME commands.${name} COMMAND ${CMAKE_COMMAND} -E echo "${skip_reason}")
      set_tests_properties(commands.${name} PROPERTIES SKIP_REGULAR_EXPRESSION "^Skipped")
    else()
      add_test(NAME commands.${name} COMMAND ${SPECTRAD_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${file})
    endif()
    set_tests_properties(commands.${name} PROPERTIES LABELS commands TIMEOUT 600 ENVIRONMENT "${environment}")
  endforeach()
endif()
