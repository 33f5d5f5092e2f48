#set streams.fine.channels=[1, 0]
#set input.level_dbfs=
node: "roof: north"
input: {signal: sine, frequency_hz: 440.5, level_dbfs: -6, rate_hz: 96000, channels: 3, full_scale_db_spl: [94, 120, 1e2]}
compute: {backend: cpu, memory: copy, kernels: fused, batch_ms: 2.5, max_memory_mb: 4096}
streams:
  audio: {channels: [2, 1], publish: false}
  fine: &fine {type: spectrum, from: audio, fft_size: 4099, window_size: 4000, hop: 77, min_hz: 20, max_hz: 9000}
  same: *fine
  slow: {type: spectrum, output: power, scale: density, average: 8, average_mode: max, message_ms: 500}
publish:
  bind: ['ipc://@a', {address: 'tcp://[::1]:1', streams: [fine]}]
  connect: tcp://localhost:2
  gnuradio: [{address: 'ipc://@b', stream: fine, tags: true}]
  queue_mb: 1
