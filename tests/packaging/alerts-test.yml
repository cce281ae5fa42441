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
      - { series: 'frmr_resources{device="no_pools",type="mr"}', values: 950x10 }
      - { series: 'frmr_resources_limit{device="no_pools",type="mr"}', values: 1000x10 }
      - { series: 'frmr_resources{device="roomy",type="mr"}', values: 500x10 }
      - { series: 'frmr_resources{device="roomy",type="qp"}', values: 999x10 }
      - { series: 'frmr_pool_idle_handles{device="roomy",key="one"}', values: 400x10 }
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
              summary: Regions and idle handles use 91% of the limit on full
              description: &flush Registrations fail at the limit. "frmr flush" frees the idle handles above each pin.
          - exp_labels: { severity: critical, device: no_pools }
            exp_annotations:
              summary: Regions and idle handles use 95% of the limit on no_pools
              description: *flush
      - eval_time: 6m
        alertname: FrmrDeviceUnreadable
        exp_alerts:
          - exp_labels: { severity: warning, device: broken }
            exp_annotations:
              summary: frmr cannot read broken
              description: The other alerts are blind to this device. Run "frmr show" to see why.
