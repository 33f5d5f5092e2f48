# By themselves, since their library would bring every command into an instrumented build.
set(tap_sources ${PROJECT_SOURCE_DIR}/daemon/tap/spectrum_view.cpp ${PROJECT_SOURCE_DIR}/daemon/tap/summary.cpp)

function(spectrad_fuzzer name library)
  add_executable(${name} ${ARGN})
  spectrad_target(${name})
  target_link_libraries(${name} PRIVATE ${library})
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endfunction()

if(SPECTRAD_SANITIZE MATCHES fuzzer-no-link)
  spectrad_fuzzer(config_fuzzer spectrad_service config_fuzzer.cpp)
  spectrad_fuzzer(wire_fuzzer spectrad_publish wire_fuzzer.cpp ${tap_sources})
endif()
