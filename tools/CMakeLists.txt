# The program, and its commands.

spectrad_library(spectrad_tap tap/csv_rows.cpp tap/describer.cpp tap/screen.cpp tap/spectrum_view.cpp tap/summary.cpp)
target_link_libraries(spectrad_tap PUBLIC spectrad_reading)

spectrad_library(spectrad_export
  export/arrays.cpp export/every.cpp export/lden.cpp export/output.cpp export/raven.cpp export/tables.cpp)
target_link_libraries(spectrad_export PUBLIC spectrad_sinks)

file(GLOB page_files CONFIGURE_DEPENDS monitor/page/*.html monitor/page/*.css monitor/page/*.js monitor/page/*.svg)
add_custom_command(OUTPUT page.cpp DEPENDS ${page_files} ../cmake/EmbedPage.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=page.cpp "-DFILES=${page_files}" -P ${PROJECT_SOURCE_DIR}/cmake/EmbedPage.cmake)
spectrad_library(spectrad_monitor
  monitor/encoding.cpp monitor/errand.cpp monitor/exchange.cpp monitor/feed.cpp monitor/fleet.cpp monitor/http.cpp
  monitor/listen_address.cpp monitor/metrics.cpp monitor/overview.cpp monitor/readings.cpp monitor/report.cpp
  monitor/routes.cpp monitor/station.cpp monitor/thinner.cpp monitor/views.cpp ${CMAKE_CURRENT_BINARY_DIR}/page.cpp
  monitor/history/clips.cpp monitor/history/csv.cpp monitor/history/events.cpp monitor/history/frames.cpp
  monitor/history/history.cpp monitor/history/period.cpp)
target_link_libraries(spectrad_monitor PUBLIC spectrad_reading
                      PRIVATE spectrad_core spectrad_export PkgConfig::microhttpd PkgConfig::sndfile)

# Each command has a file in commands/, and a folder of its own for whatever else only it needs.
spectrad_library(spectrad_commands
  commands/analyze.cpp commands/bench.cpp commands/check.cpp commands/devices.cpp commands/dispatch.cpp
  commands/export.cpp commands/fft.cpp commands/keygen.cpp commands/monitor.cpp commands/run.cpp commands/selftest.cpp commands/tap.cpp
  analyze/depot.cpp analyze/event_files.cpp analyze/origin.cpp analyze/recordings.cpp analyze/to_folder.cpp
  analyze/to_store.cpp analyze/worker.cpp
  bench/banks.cpp bench/fft_sweep.cpp bench/fir.cpp bench/latency.cpp bench/library_parts.cpp bench/local_link.cpp
  bench/measure.cpp bench/spectra.cpp bench/trial.cpp
  fft/result_files.cpp fft/round_trip.cpp fft/whole_file.cpp
  selftest/accuracy_checks.cpp selftest/gpu_checks.cpp selftest/headroom_checks.cpp selftest/input_checks.cpp
  selftest/library_checks.cpp selftest/socket_check.cpp)
target_link_libraries(spectrad_commands PUBLIC spectrad_service
                      PRIVATE spectrad_export spectrad_monitor spectrad_tap CLI11::CLI11)
set_source_files_properties(commands/dispatch.cpp PROPERTIES COMPILE_DEFINITIONS SPECTRAD_VERSION="${PROJECT_VERSION}")
spectrad_optimise_lightly(spectrad_commands spectrad_export spectrad_tap)

add_executable(spectrad main.cpp)
spectrad_target(spectrad)
target_link_libraries(spectrad PRIVATE spectrad_commands)
set_target_properties(spectrad PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
