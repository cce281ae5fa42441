# shellcheck shell=bash
# The metrics and the example alerts, in the hands of Prometheus's own tools.

new_root_with_deb
cp "${here:?}/alerts-test.yml" "${root:?}/usr/share/frmr/"
textfiles=/var/lib/prometheus/node-exporter

promtool_accepts() {
    "${frmr:?}" --from "$1" metrics >"$root/metrics"
    has '^# TYPE frmr_' "$(cat "$root/metrics")"
    silent in_root promtool check metrics <"$root/metrics"
}

alerts_use_real_metrics() {
    local metrics name
    metrics=$("$frmr" --from "${demo:?}" metrics)
    grep -oE 'frmr_[a-z_]+(\{type="[a-z]+")?' "$root/usr/share/frmr/alerts.yml" | while read -r name; do
        has "^${name/\{/\\{.*}" "$metrics"
    done
}

exporter_serves() {
    local served
    in_root frmr --from /demo.pcap metrics --output "$textfiles/frmr.prom"
    served=$(in_root sh -c "busybox ip link set lo up
        setpriv --reuid=prometheus prometheus-node-exporter --web.listen-address=127.0.0.1:9100 \
            --collector.disable-defaults --collector.textfile --collector.textfile.directory=$textfiles >&2 &
        curl --silent --retry 20 --retry-connrefused --retry-delay 1 http://127.0.0.1:9100/metrics")
    has '^node_textfile_scrape_error 0$' "$served"
    has '^frmr_pool_in_use_handles' "$served"
    same "$(samples <"$root$textfiles/frmr.prom")" "$(samples <<<"$served")"
}

# The exporter writes large numbers with an exponent, and sorts the labels.
samples() {
    awk '/^frmr_/ { $NF = sprintf("%.0f", $NF); print }' | sed -E 's/\{(counter="[^"]*"),(.*)\}/{\2,\1}/' | sort
}

for capture in tests/captures/*.pcap; do
    check "promtool accepts the metrics of ${capture##*/}" promtool_accepts "$capture"
done
check "promtool accepts the alerts" in_root promtool check rules --lint-fatal /usr/share/frmr/alerts.yml
check "the alerts fire when they should, and only then" \
    in_root promtool test rules /usr/share/frmr/alerts-test.yml
check "the alerts use metrics that frmr prints" alerts_use_real_metrics
check "node_exporter serves every sample of the file" exporter_serves
