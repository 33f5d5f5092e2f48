# One library per folder. .ci/checks/layers.py says which may include which.

spectrad_library(spectrad_common common/descriptors.cpp common/errors.cpp common/folders.cpp common/log.cpp
  common/text.cpp common/time_text.cpp)
target_link_libraries(spectrad_common PUBLIC fmt::fmt Threads::Threads PRIVATE spdlog::spdlog)

spectrad_library(spectrad_capture
  capture/alsa.cpp capture/alsa_setup.cpp capture/alsa_source.cpp capture/clip_file.cpp capture/devices.cpp
  capture/file/bytes.cpp capture/file/decoder.cpp capture/file/filler.cpp capture/file/guano.cpp capture/file/promise.cpp
  capture/file/reader.cpp capture/file/start_time.cpp
  capture/file/window.cpp capture/file_source.cpp capture/mixer.cpp capture/open.cpp
  capture/pipe.cpp capture/rate_survey.cpp capture/sample_clock.cpp capture/signal_source.cpp capture/sound_server.cpp
  capture/waveforms.cpp)
target_link_libraries(spectrad_capture PUBLIC spectrad_common PRIVATE PkgConfig::alsa PkgConfig::sndfile ${CMAKE_DL_LIBS})

spectrad_library(spectrad_pipeline
  pipeline/capture_loop.cpp pipeline/ledger.cpp pipeline/pipeline.cpp pipeline/plan.cpp pipeline/timeline.cpp)
target_link_libraries(spectrad_pipeline PUBLIC spectrad_capture spectrad_dsp Threads::Threads)

spectrad_library(spectrad_reading
  reading/combining.cpp reading/csv.cpp reading/description.cpp reading/released.cpp reading/table.cpp
  reading/told_event.cpp)
target_link_libraries(spectrad_reading PUBLIC spectrad_common spectrad_subscriber)

spectrad_library(spectrad_store
  store/database.cpp store/folder.cpp store/keeper.cpp store/reader.cpp store/retention.cpp store/schema.cpp
  store/summary.cpp store/summary_rows.cpp store/writer.cpp)
target_link_libraries(spectrad_store PUBLIC spectrad_reading PRIVATE PkgConfig::sqlite)

spectrad_library(spectrad_sinks
  sinks/description.cpp sinks/dispatcher.cpp sinks/stamper.cpp
  sinks/clips/clip_plan.cpp sinks/clips/clip_writer.cpp sinks/clips/cutter.cpp sinks/clips/tape.cpp
  sinks/mqtt/connection.cpp sinks/mqtt/dialler.cpp sinks/mqtt/messages.cpp sinks/mqtt/outbox.cpp sinks/mqtt/sender.cpp
  sinks/mqtt/session.cpp
  sinks/store/assembler.cpp sinks/store/inbox.cpp sinks/store/intake.cpp sinks/store/scribe.cpp
  sinks/store/store_sink.cpp
  sinks/npy/npy_file.cpp sinks/npy/npy_sink.cpp sinks/npy/staging.cpp
  sinks/zmq/budget.cpp sinks/zmq/dialler.cpp sinks/zmq/doorman.cpp sinks/zmq/endpoint.cpp sinks/zmq/gate.cpp
  sinks/zmq/gnuradio.cpp sinks/zmq/ip_address.cpp sinks/zmq/ipc_point.cpp sinks/zmq/keeper.cpp sinks/zmq/outlet.cpp
  sinks/zmq/publisher.cpp sinks/zmq/tcp_point.cpp sinks/zmq/wire.cpp)
target_link_libraries(spectrad_sinks PUBLIC spectrad_pipeline spectrad_store
                      PRIVATE mosquitto::mosquitto PkgConfig::sndfile)

spectrad_library(spectrad_models models/model_file.cpp)
target_link_libraries(spectrad_models PUBLIC spectrad_common spectrad_dsp PRIVATE spectrad_subscriber)
if(SPECTRAD_ONNXRUNTIME)
  target_sources(spectrad_models PRIVATE models/onnx_runtime.cpp)
  target_include_directories(spectrad_models SYSTEM PRIVATE ${ONNXRUNTIME_INCLUDE_DIR})
  target_compile_definitions(spectrad_models
    PRIVATE SPECTRAD_ONNXRUNTIME_LIBRARY="${SPECTRAD_ONNXRUNTIME}/lib/libonnxruntime.so")
  target_link_libraries(spectrad_models PRIVATE ${CMAKE_DL_LIBS})
else()
  target_sources(spectrad_models PRIVATE models/absent_runtime.cpp)
endif()

spectrad_library(spectrad_config
  config/clip_reader.cpp config/config.cpp config/document.cpp config/geometry_file.cpp config/input_section.cpp
  config/network_reader.cpp config/problems.cpp config/publish_section.cpp config/response_file.cpp config/store_sections.cpp
  config/stream_keys.cpp config/streams_section.cpp config/table_line.cpp config/typing_faults.cpp config/value.cpp
  config/yaml_parser.cpp)
target_link_libraries(spectrad_config PUBLIC spectrad_sinks
                      PRIVATE spectrad_capture spectrad_dsp spectrad_models PkgConfig::expat yaml-cpp::yaml-cpp)

spectrad_library(spectrad_service
  service/archive.cpp service/backend_choice.cpp service/daemon.cpp service/device_watch.cpp service/gpu_wait.cpp service/input.cpp
  service/input_life.cpp service/kernel_trial.cpp service/meter.cpp service/planning.cpp service/rate_watch.cpp service/reload.cpp
  service/model_watch.cpp
  service/reporter.cpp service/requests.cpp service/revisions.cpp service/scheduling.cpp service/status.cpp
  service/systemd.cpp service/tail.cpp service/verdict_file.cpp)
target_link_libraries(spectrad_service PUBLIC spectrad_config spectrad_pipeline spectrad_sinks
                      PRIVATE PkgConfig::systemd)

spectrad_optimise_lightly(spectrad_config spectrad_models spectrad_service)
