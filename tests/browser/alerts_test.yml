# For `promtool test rules`. Each node or monitor has the one fault that it is named after.

rule_files: [../../packaging/prometheus-alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="spectrad", instance="well"}', values: 1x20}
      - {series: 'up{job="spectrad", instance="down"}', values: 0x20}
      - {series: 'spectrad_monitor_nodes{instance="well"}', values: 9x20}
      - {series: 'spectrad_monitor_nodes{instance="deaf"}', values: 0x20}
      - {series: 'spectrad_monitor_unheard_endpoint{instance="waiting", endpoint="ipc://a"}', values: 1x20}
      - {series: 'spectrad_twins{node="well"}', values: 0x20}
      - {series: 'spectrad_twins{node="cloned"}', values: 1x20}
      - {series: 'spectrad_up{node="well"}', values: 1x20}
      - {series: 'spectrad_state{node="well", state="running"}', values: 1x20}
      - {series: 'spectrad_state{node="well", state="silent"}', values: 0x20}
      - {series: 'spectrad_samples_total{node="well"}', values: 0+2880000x20}
      - {series: 'spectrad_input_rate_hertz{node="well"}', values: 48000x20}
      - {series: 'spectrad_lost_samples_total{node="well"}', values: 0+100x20}
      - {series: 'spectrad_input_silent_channels{node="well"}', values: 0x20}
      - {series: 'spectrad_clipped_values_total{node="well"}', values: 0+1x20}
      - {series: 'spectrad_load_ratio{node="well"}', values: 0.5x20}
      - {series: 'spectrad_restarts_total{node="well"}', values: 0x10 1x9}
      - {series: 'spectrad_rejected_reloads_total{node="well"}', values: 1x20}
      - {series: 'spectrad_state{node="dead", state="silent"}', values: 1x20}
      - {series: 'spectrad_up{node="forgotten"}', values: 1 1 stale}
      - {series: 'spectrad_up{node="stalled"}', values: 1x20}
      - {series: 'spectrad_samples_total{node="stalled"}', values: 5x20}
      - {series: 'spectrad_input_rate_hertz{node="lossy"}', values: 48000x20}
      - {series: 'spectrad_lost_samples_total{node="lossy"}', values: 0+48000x20}
      - {series: 'spectrad_input_silent_channels{node="muted"}', values: 1x20}
      - {series: 'spectrad_clipped_values_total{node="loud"}', values: 0+1000x20}
      - {series: 'spectrad_load_ratio{node="busy"}', values: 0.9x20}
      - {series: 'spectrad_restarts_total{node="crashing"}', values: 0+1x20}
      - {series: 'spectrad_rejected_reloads_total{node="edited"}', values: 0x10 1x9}
      - {series: 'spectrad_warnings{node="unbound", kind="endpoint"}', values: 1x20}
      - {series: 'spectrad_warnings{node="well", kind="endpoint"}', values: _x17 1x3}
    promql_expr_test:
      - expr: count by (alertname, node, instance) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="SpectradMonitorDown", instance="down"}', value: 1}
          - {labels: '{alertname="SpectradNoNodes", instance="deaf"}', value: 1}
          - {labels: '{alertname="SpectradEndpointUnheard", instance="waiting"}', value: 1}
          - {labels: '{alertname="SpectradNameShared", node="cloned"}', value: 1}
          - {labels: '{alertname="SpectradNodeDown", node="dead"}', value: 1}
          - {labels: '{alertname="SpectradNodeMissing", node="forgotten"}', value: 1}
          - {labels: '{alertname="SpectradAudioStalled", node="stalled"}', value: 1}
          - {labels: '{alertname="SpectradLosingAudio", node="lossy"}', value: 1}
          - {labels: '{alertname="SpectradSilentChannels", node="muted"}', value: 1}
          - {labels: '{alertname="SpectradClipping", node="loud"}', value: 1}
          - {labels: '{alertname="SpectradHighLoad", node="busy"}', value: 1}
          - {labels: '{alertname="SpectradRestarting", node="crashing"}', value: 1}
          - {labels: '{alertname="SpectradReloadRejected", node="edited"}', value: 1}
          - {labels: '{alertname="SpectradWarning", node="unbound"}', value: 1}
