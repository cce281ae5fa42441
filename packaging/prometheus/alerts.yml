# Example alerts for the output of "frmr metrics".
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

      # Idle handles use up the limit on regions, but are not counted as regions.
      - alert: FrmrDeviceNearRegionLimit
        expr: |
          (
            sum without (type, key) (frmr_resources{type="mr"} or frmr_pool_idle_handles)
          /
            sum without (type) (frmr_resources_limit{type="mr"} > 0)
          ) > 0.9
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Regions and idle handles use {{ $value | humanizePercentage }} of the limit on {{ $labels.device }}
          description: Registrations fail at the limit. "frmr flush" frees the idle handles above each pin.

      - alert: FrmrDeviceUnreadable
        expr: frmr_device_up == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: frmr cannot read {{ $labels.device }}
          description: The other alerts are blind to this device. Run "frmr show" to see why.
