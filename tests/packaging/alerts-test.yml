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
      - { series: 'frmr_pool_idle_handles{device="full",key="one"}', values: 400x10 }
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
      - { series: 'frmr_pool_idle_handles{device="roomy",key="one"}', values: 400x10 }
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
              summary: Handles use 91% of the limit on full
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
          - exp_labels: { severity: warning, device: broken }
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
      - { series: 'frmr_firmware_keys_created_total{device="cold"}', values: 0+66x30 }
      - { series: 'frmr_firmware_keys_created_total{device="slow"}', values: 0+54x30 }
      - { series: 'frmr_firmware_keys_created_total{device="burst"}', values: 4x10 25004x20 }
      - { series: 'frmr_firmware_keys_created_total{device="reloaded"}', values: 25004x10 4x20 }
    alert_rule_test:
      - { eval_time: 14m, alertname: FrmrDeviceKeepsCreatingKeys, exp_alerts: [] }
      - eval_time: 27m
        alertname: FrmrDeviceKeepsCreatingKeys
        exp_alerts:
          - exp_labels: { severity: info, device: cold }
            exp_annotations:
              summary: The device cold keeps creating 1.1 keys a second
              description: Run "frmr status". Pins help only if registrations miss the pools, since other keys count too.

  - name: refused keys
    input_series:
      - { series: 'frmr_firmware_keys_failed_total{device="full"}', values: 0x20 1x30 }
      - { series: 'frmr_firmware_keys_failed_total{device="long ago"}', values: 7x50 }
      - { series: 'frmr_firmware_keys_failed_total{device="reloaded"}', values: 7x20 0x30 }
    alert_rule_test:
      - { eval_time: 19m, alertname: FrmrFirmwareRefusesKeys, exp_alerts: [] }
      - eval_time: 23m
        alertname: FrmrFirmwareRefusesKeys
        exp_alerts:
          - exp_labels: { severity: critical, device: full }
            exp_annotations:
              summary: Firmware has refused keys on full
              description: Registrations or pins have failed. Run "frmr status" to see what holds the room.
      - { eval_time: 45m, alertname: FrmrFirmwareRefusesKeys, exp_alerts: [] }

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
