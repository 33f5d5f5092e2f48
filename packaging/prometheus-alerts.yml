# Example alerts on the metrics of `spectrad monitor`. Name this file under rule_files in prometheus.yml, and scrape the
# monitor as the job `spectrad`.

groups:
  - name: spectrad
    rules:
      - alert: SpectradMonitorDown
        expr: up{job="spectrad"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The monitor at {{ $labels.instance }} does not answer"

      - alert: SpectradNoNodes
        expr: spectrad_monitor_nodes == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The monitor at {{ $labels.instance }} hears no daemon; check its endpoints and keys"

      - alert: SpectradEndpointUnheard
        expr: spectrad_monitor_unheard_endpoint
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The monitor at {{ $labels.instance }} has heard no daemon at {{ $labels.endpoint }}"

      - alert: SpectradNameShared
        expr: spectrad_twins > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Two daemons are named {{ $labels.node }}; give each its own node"

      - alert: SpectradNodeDown
        expr: spectrad_state{state!="running"} == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.node }} is {{ $labels.state }}"

      # A monitor that restarts knows only the nodes that it hears.
      - alert: SpectradNodeMissing
        expr: max by (node) (max_over_time(spectrad_up[1d])) unless on (node) spectrad_up
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.node }} was known within the last day, and is not now"

      - alert: SpectradAudioStalled
        expr: rate(spectrad_samples_total[3m]) == 0 and spectrad_up == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.node }} says that it is running, but analyses nothing"

      - alert: SpectradLosingAudio
        expr: rate(spectrad_lost_samples_total[5m]) / spectrad_input_rate_hertz > 0.001
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.node }} is losing {{ $value | humanizePercentage }} of its audio"

      - alert: SpectradSilentChannels
        expr: spectrad_input_silent_channels > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.node }} has channels that are unplugged, muted or not routed"

      - alert: SpectradClipping
        expr: rate(spectrad_clipped_values_total[5m]) > 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The input of {{ $labels.node }} is clipping; turn its gain down"

      - alert: SpectradHighLoad
        expr: avg_over_time(spectrad_load_ratio[5m]) > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.node }} will soon fall behind its input"

      - alert: SpectradRestarting
        expr: increase(spectrad_restarts_total[15m]) > 3
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.node }} keeps restarting, or two daemons have that name"

      - alert: SpectradReloadRejected
        expr: increase(spectrad_rejected_reloads_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.node }} rejected a reload, and still runs its old config"

      - alert: SpectradWarning
        expr: spectrad_warnings > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.node }} has a standing {{ $labels.kind }} warning; its log and the monitor's page say why"
