# Example alerts for the output of "frmr metrics". What "frmr status" calls a problem is critical.
groups:
  - name: frmr
    rules:
      # The kernel keeps a pin's count even if it failed to make the handles.
      - alert: FrmrPoolShortOfPin
        expr: frmr_pool_idle_handles + frmr_pool_in_use_handles < frmr_pool_pinned_handles
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Pool {{ $labels.key }} on {{ $labels.device }} holds {{ $value }} handles, fewer than its pin
          description: Run "frmr apply" to make the missing handles, or to see why that fails.

      - alert: FrmrPoolPeakAbovePin
        expr: frmr_pool_max_in_use_handles > (frmr_pool_pinned_handles > 0)
        for: 5m
        labels:
          severity: info
        annotations:
          summary: Pool {{ $labels.key }} on {{ $labels.device }} peaked at {{ $value }} handles, above its pin
          description: Handles were made at run time. "frmr suggest" gives pins that cover the peak.

      # The limit on regions is one on handles. An implicit on-demand-paging region has several,
      # and a kernel user's region has one outside the pools, so the larger count is the truer.
      - alert: FrmrDeviceNearRegionLimit
        expr: |
          (
            sum without (key) (
              frmr_pool_idle_handles
              or sum without (key) (frmr_pool_in_use_handles) > ignoring (type) frmr_resources{type="mr"}
              or sum without (type) (frmr_resources{type="mr"})
            )
          /
            sum without (type) (frmr_resources_limit{type="mr"} > 0)
          ) >= 0.8
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Handles use {{ $value | humanizePercentage }} of the limit on {{ $labels.device }}
          description: Registrations fail at the limit. "frmr flush" frees the idle handles above each pin.

      # A driver reload makes a new device without pools, so their series end and never reach 0.
      - alert: FrmrDeviceLostPins
        expr: |
          sum without (key) (max_over_time(frmr_pool_pinned_handles[1d])) > 0
          and frmr_device_up == 1
          unless sum without (key) (frmr_pool_pinned_handles) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The device {{ $labels.device }} had pins within the last day, and has none now
          description: A driver reload or a reboot drops every pin. Run "frmr apply" to set them again.

      # The wait is longer than the window, so that one burst, such as a pin, does not count.
      - alert: FrmrDeviceKeepsCreatingKeys
        expr: increase(frmr_firmware_keys_created_total[30m]) > 1800
        for: 45m
        labels:
          severity: info
        annotations:
          summary: The device {{ $labels.device }} keeps creating keys
          description: Run "frmr status". Pins help only if registrations miss the pools, since other keys count too.

      # Some programs provoke refusals on purpose, so only repeated ones for lack of room count.
      - alert: FrmrFirmwareRefusesKeys
        expr: increase(frmr_firmware_keys_failed_total[10m]) > 0 and frmr_firmware_lacked_room == 1
        for: 15m
        labels:
          severity: critical
        annotations:
          summary: Firmware keeps refusing keys on {{ $labels.device }}
          description: Registrations or pins fail. Run "frmr status" to see what holds the room.

      - alert: FrmrPortCountsFailures
        expr: increase(frmr_port_failures_total[5m]) > 0
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.counter }} is rising on {{ $labels.device }}/{{ $labels.port }}"
          description: Check the link and the peers.

      # A port that has never been active is likely to have no cable.
      - alert: FrmrPortDown
        expr: frmr_port_active == 0 and max_over_time(frmr_port_active[1d]) == 1
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} was active within the last day, and is not now"
          description: Run "frmr status" to see why.

      - alert: FrmrLinkRateFell
        expr: frmr_port_rate_bytes_per_second < max_over_time(frmr_port_rate_bytes_per_second[1d])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.device }}/{{ $labels.port }} is slower than it was within the last day"
          description: Check the cable and the switch's port.

      - alert: FrmrDeviceUnreadable
        expr: frmr_device_up == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: frmr cannot read {{ $labels.device }}
          description: Its card does not answer, or a query has failed. Run "frmr status" to see why.

      # node_exporter goes on serving the file after frmr has stopped writing it.
      - alert: FrmrMetricsStale
        expr: time() - node_textfile_mtime_seconds{file=~"(.*/)?frmr.prom"} > 300
        labels:
          severity: warning
        annotations:
          summary: frmr has not written its metrics for {{ $value | humanizeDuration }}
          description: The other alerts judge old figures. See "systemctl status frmr-metrics.service".
