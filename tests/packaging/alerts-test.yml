# For "promtool test rules". The series are built: for each alert, one just over
# its threshold and others just under.
rule_files: [alerts.yml]

tests:
  - name: pools
    input_series:
      - { series: 'frmr_pool_idle_handles{device="a",key="short"}', values: 60x10 }
      - { series: 'frmr_pool_in_use_handles{device="a",key="short"}', values: 39x10 }
      - { series: 'frmr_pool_max_in_use_handles{device="a",key="short"}', values: 100x10 }
      - { series: 'frmr_pool_pinned_handles{device="a",key="short"}', values: 100x10 }
      - { series: 'frmr_pool_idle_handles{device="a",key="peaked"}', values: 60x10 }
      - { series: 'frmr_pool_in_use_handles{device="a",key="peaked"}', values: 40x10 }
      - { series: 'frmr_pool_max_in_use_handles{device="a",key="peaked"}', values: 101x10 }
      - { series: 'frmr_pool_pinned_handles{device="a",key="peaked"}', values: 100x10 }
      - { series: 'frmr_pool_idle_handles{device="a",key="unpinned"}', values: 0x10 }
      - { series: 'frmr_pool_in_use_handles{device="a",key="unpinned"}', values: 0x10 }
      - { series: 'frmr_pool_max_in_use_handles{device="a",key="unpinned"}', values: 500x10 }
      - { series: 'frmr_pool_pinned_handles{device="a",key="unpinned"}', values: 0x10 }
    alert_rule_test:
      # A pin in progress looks short too.
      - { eval_time: 2m, alertname: FrmrPoolShortOfPin, exp_alerts: [] }
      - eval_time: 6m
        alertname: FrmrPoolShortOfPin
        exp_alerts:
          - exp_labels: { severity: warning, device: a, key: short }
            exp_annotations:
              summary: Pool short on a holds 99 handles, fewer than its pin
              description: Run "frmr apply" to make the missing handles, or to see why that fails.
      - eval_time: 6m
        alertname: FrmrPoolPeakAbovePin
        exp_alerts:
          - exp_labels: { severity: info, device: a, key: peaked }
            exp_annotations:
              summary: Pool peaked on a peaked at 101 handles, above its pin
              description: Handles were made at run time. "frmr suggest" gives pins that cover the peak.

  - name: devices
    input_series:
      - { series: 'frmr_resources{device="full",type="mr"}', values: 500x10 }
      - { series: 'frmr_pool_idle_handles{device="full",key="one"}', values: 290x10 }
      - { series: 'frmr_pool_idle_handles{device="full",key="two"}', values: 10x10 }
      - { series: 'frmr_resources_limit{device="full",type="mr"}', values: 1000x10 }
      - { series: 'frmr_pool_in_use_handles{device="full",key="one"}', values: 100x10 }
      - { series: 'frmr_resources{device="implicit",type="mr"}', values: 450x10 }
      - { series: 'frmr_pool_in_use_handles{device="implicit",key="parents"}', values: 450x10 }
      - { series: 'frmr_pool_in_use_handles{device="implicit",key="children"}', values: 450x10 }
      - { series: 'frmr_pool_idle_handles{device="implicit",key="children"}', values: 20x10 }
      - { series: 'frmr_resources_limit{device="implicit",type="mr"}', values: 1000x10 }
      - { series: 'frmr_resources{device="no_pools",type="mr"}', values: 950x10 }
      - { series: 'frmr_resources_limit{device="no_pools",type="mr"}', values: 1000x10 }
      - { series: 'frmr_resources{device="roomy",type="mr"}', values: 500x10 }
      - { series: 'frmr_resources{device="roomy",type="qp"}', values: 999x10 }
      - { series: 'frmr_pool_idle_handles{device="roomy",key="one"}', values: 290x10 }
      - { series: 'frmr_pool_in_use_handles{device="roomy",key="one"}', values: 500x10 }
      - { series: 'frmr_resources_limit{device="roomy",type="mr"}', values: 1000x10 }
      - { series: 'frmr_resources_limit{device="roomy",type="qp"}', values: 1000x10 }
      - { series: 'frmr_device_up{device="roomy"}', values: 1x10 }
      - { series: 'frmr_device_up{device="broken"}', values: 0x10 }
    alert_rule_test:
      - eval_time: 6m
        alertname: FrmrDeviceNearRegionLimit
        exp_alerts:
          - exp_labels: { severity: critical, device: full }
            exp_annotations:
              summary: Handles use 80% of the limit on full
              description: &flush Registrations fail at the limit. "frmr flush" frees the idle handles above each pin.
          - exp_labels: { severity: critical, device: implicit }
            exp_annotations:
              summary: Handles use 92% of the limit on implicit
              description: *flush
          - exp_labels: { severity: critical, device: no_pools }
            exp_annotations:
              summary: Handles use 95% of the limit on no_pools
              description: *flush
      - eval_time: 6m
        alertname: FrmrDeviceUnreadable
        exp_alerts:
          - exp_labels: { severity: critical, device: broken }
            exp_annotations:
              summary: frmr cannot read broken
              description: Its card does not answer, or a query has failed. Run "frmr status" to see why.

  - name: lost pins
    input_series:
      - { series: 'frmr_pool_pinned_handles{device="reloaded",key="one"}', values: 64x10 stale }
      - { series: 'frmr_device_up{device="reloaded"}', values: 1x30 }
      - { series: 'frmr_pool_pinned_handles{device="unpinned",key="one"}', values: 64x10 0x20 }
      - { series: 'frmr_device_up{device="unpinned"}', values: 1x30 }
      - { series: 'frmr_pool_pinned_handles{device="restored",key="one"}', values: 64x10 stale _ 64x18 }
      - { series: 'frmr_device_up{device="restored"}', values: 1x30 }
      - { series: 'frmr_pool_pinned_handles{device="never",key="one"}', values: 0x30 }
      - { series: 'frmr_device_up{device="never"}', values: 1x30 }
      - { series: 'frmr_pool_pinned_handles{device="unreadable",key="one"}', values: 64x10 stale }
      - { series: 'frmr_device_up{device="unreadable"}', values: 1x10 0x20 }
      - { series: 'frmr_pool_pinned_handles{device="moved",key="one"}', values: 64x10 0x20 }
      - { series: 'frmr_device_up{device="moved"}', values: 1x30 }
      - { series: 'frmr_pool_pinned_handles{device="moved",key="two"}', values: 0x10 64x20 }
    alert_rule_test:
      - { eval_time: 14m, alertname: FrmrDeviceLostPins, exp_alerts: [] }
      - eval_time: 20m
        alertname: FrmrDeviceLostPins
        exp_alerts:
          - exp_labels: { severity: warning, device: reloaded }
            exp_annotations:
              summary: The device reloaded had pins within the last day, and has none now
              description: &apply A driver reload or a reboot drops every pin. Run "frmr apply" to set them again.
          - exp_labels: { severity: warning, device: unpinned }
            exp_annotations:
              summary: The device unpinned had pins within the last day, and has none now
              description: *apply

  - name: keys
    input_series:
      - { series: 'frmr_firmware_keys_created_total{device="cold"}', values: 0+66x80 }
      - { series: 'frmr_firmware_keys_created_total{device="jobs"}', values: 0x9 3000x9 6000x9 9000x9 12000x9 15000x9 18000x9 21000x9 }
      - { series: 'frmr_firmware_keys_created_total{device="slow"}', values: 0+54x80 }
      - { series: 'frmr_firmware_keys_created_total{device="burst"}', values: 4x20 25004x60 }
      - { series: 'frmr_firmware_keys_created_total{device="reloaded"}', values: 25004x20 4x60 }
    alert_rule_test:
      - { eval_time: 48m, alertname: FrmrDeviceKeepsCreatingKeys, exp_alerts: [] }
      - eval_time: 75m
        alertname: FrmrDeviceKeepsCreatingKeys
        exp_alerts:
          - exp_labels: { severity: info, device: cold }
            exp_annotations:
              summary: The device cold keeps creating keys
              description: &pins Run "frmr status". Pins help only if registrations miss the pools, since other keys count too.
          - exp_labels: { severity: info, device: jobs }
            exp_annotations:
              summary: The device jobs keeps creating keys
              description: *pins

  - name: refused keys
    input_series:
      - { series: 'frmr_firmware_keys_failed_total{device="full"}', values: 0+1x30 }
      - { series: 'frmr_firmware_lacked_room{device="full"}', values: 1x30 }
      - { series: 'frmr_firmware_keys_failed_total{device="once"}', values: 0x5 1x25 }
      - { series: 'frmr_firmware_lacked_room{device="once"}', values: 1x30 }
      - { series: 'frmr_firmware_keys_failed_total{device="provoked"}', values: 0+9x30 }
      - { series: 'frmr_firmware_lacked_room{device="provoked"}', values: 0x30 }
    alert_rule_test:
      - { eval_time: 10m, alertname: FrmrFirmwareRefusesKeys, exp_alerts: [] }
      - eval_time: 22m
        alertname: FrmrFirmwareRefusesKeys
        exp_alerts:
          - exp_labels: { severity: critical, device: full }
            exp_annotations:
              summary: Firmware keeps refusing keys on full
              description: Registrations or pins fail. Run "frmr status" to see what holds the room.

  - name: ports
    input_series:
      - { series: 'frmr_port_failures_total{device="new",port="1",counter="symbol_error"}', values: 7x10 8x20 }
      - { series: 'frmr_port_failures_total{device="old",port="1",counter="symbol_error"}', values: 7x30 }
      - { series: 'frmr_port_failures_total{device="reset",port="1",counter="symbol_error"}', values: 7x10 0x20 }
      - { series: 'frmr_port_active{device="dead",port="1"}', values: 1x5 0x25 }
      - { series: 'frmr_port_active{device="unused",port="1"}', values: 0x30 }
      - { series: 'frmr_port_rate_bytes_per_second{device="fallen",port="1"}', values: 400x5 100x25 }
      - { series: 'frmr_port_rate_bytes_per_second{device="risen",port="1"}', values: 100x5 400x25 }
    alert_rule_test:
      - eval_time: 13m
        alertname: FrmrPortCountsFailures
        exp_alerts:
          - exp_labels: { severity: critical, device: new, port: 1, counter: symbol_error }
            exp_annotations:
              summary: symbol_error is rising on new/1
              description: Check the link and the peers.
      - { eval_time: 20m, alertname: FrmrPortCountsFailures, exp_alerts: [] }
      - eval_time: 13m
        alertname: FrmrPortDown
        exp_alerts:
          - exp_labels: { severity: critical, device: dead, port: 1 }
            exp_annotations:
              summary: dead/1 was active within the last day, and is not now
              description: Run "frmr status" to see why.
      - eval_time: 13m
        alertname: FrmrLinkRateFell
        exp_alerts:
          - exp_labels: { severity: warning, device: fallen, port: 1 }
            exp_annotations:
              summary: fallen/1 is slower than it was within the last day
              description: Check the cable and the switch's port.

  - name: a stale file
    input_series:
      - { series: 'node_textfile_mtime_seconds{file="/old/frmr.prom"}', values: 0x10 }
      - { series: 'node_textfile_mtime_seconds{file="/fresh/frmr.prom"}', values: 0+60x10 }
      - { series: 'node_textfile_mtime_seconds{file="/old/apt.prom"}', values: 0x10 }
    alert_rule_test:
      - { eval_time: 5m, alertname: FrmrMetricsStale, exp_alerts: [] }
      - eval_time: 6m
        alertname: FrmrMetricsStale
        exp_alerts:
          - exp_labels: { severity: warning, file: /old/frmr.prom }
            exp_annotations:
              summary: frmr has not written its metrics for 6m 0s
              description: The other alerts judge old figures. See "systemctl status frmr-metrics.service".
