//! A status for a console, and for programs.

use super::{Finding, Status, Survey};
use crate::listing::names::Names;
use crate::output::json_writer::Json;
use crate::rdma::question::Port;
use crate::rdma::uapi::attr;
use crate::text::{Inert, Size, Text, parts, put};

const CONSOLE_WIDTH: usize = 79;
const MAX_PORTS: usize = 4;
const FIRMWARE_PAGE: u64 = 4096;

pub fn put_text(text: &mut Vec<u8>, status: &Status) {
    status.surveys.iter().for_each(|survey| put_survey(text, survey));
    text.put(if status.surveys.is_empty() { "" } else { "\n" });
    for Finding { device, message, next, .. } in &status.findings {
        let start = text.len();
        if let Some(device) = device {
            put!(text, "{device}: ");
        }
        text.put(message);
        wrap(text, start);
        put!(text, "  $ {}\n", next.as_str());
    }
    if status.findings.is_empty() && status.errors.is_empty() {
        text.put("Nothing is wrong.\n");
    }
    if !status.unseen.is_empty() {
        let start = text.len();
        put!(text, "Not seen: {}.", Inert(&status.unseen));
        wrap(text, start);
    }
}

/// Breaks the text from `start` on at spaces, and ends its last line. No name can make a line
/// start like a command, with a space or a `$`.
fn wrap(text: &mut Vec<u8>, mut start: usize) {
    while let Some(line) = text.get_mut(start..start + CONSOLE_WIDTH + 1)
        && let Some(space) =
            line.windows(2).rposition(|pair| matches!(pair, [b' ', b'%'..=u8::MAX]))
    {
        if let Some(space) = line.get_mut(space) {
            *space = b'\n';
        }
        start += space + 1;
    }
    text.push(b'\n');
}

fn firmware<'a>(survey: &Survey<'a>) -> Option<&'a [u8]> {
    survey.device.description().optional_string(attr::FW_VERSION).ok().filter(|it| !it.is_empty())
}

fn state(port: &Port) -> &'static [u8] {
    Names::PortState.name(port.state.into()).as_bytes()
}

#[inline(never)]
fn put_survey(text: &mut Vec<u8>, survey: &Survey) {
    let Survey { device, ports, usage, .. } = survey;
    let start = text.len();
    put!(text, "{device}");
    if let Some(function) = &device.seat.function {
        put!(text, " at {function}");
    }
    if let Some(version) = firmware(survey) {
        put!(text, ", firmware {}", Inert(version));
    }
    for port in ports.iter().take(MAX_PORTS) {
        let on = if port.interface.is_empty() { "" } else { " on " };
        put!(text, ", port {} {}{on}{}", port.number, Inert(state(port)), Inert(&port.interface));
    }
    if ports.len() > MAX_PORTS {
        put!(text, " and {} more ports", ports.len() - MAX_PORTS);
    }
    wrap(text, start);
    put!(text, "  {usage}\n");
    if usage.table_bytes > 0 {
        put!(text, "  their tables take about {}\n", Size(usage.table_bytes));
    }
    if usage.cold > 0 {
        put!(text, "  at least {} registrations found no handle waiting\n", usage.cold);
    }
    if let [Some(keys), mean, failures, pages] = survey.counters {
        let (mean, failures, pages) =
            (mean.unwrap_or(0), failures.unwrap_or(0), pages.unwrap_or(0));
        let start = text.len();
        put!(
            text,
            "  firmware: {keys} keys made in {} ms ({} us each), {failures} failed, {} held",
            keys.saturating_mul(mean) / 1_000_000,
            mean / 1000,
            Size(pages.saturating_mul(FIRMWARE_PAGE))
        );
        wrap(text, start);
    }
}

pub fn put_json(json: &mut Json, status: &Status) {
    json.array("devices", &mut |json| {
        for survey in &status.surveys {
            json.object("", &mut |json| put_figures(json, survey));
        }
    });
    json.array("findings", &mut |json| {
        for Finding { id, device, message, next } in &status.findings {
            json.object("", &mut |json| {
                json.string("id", Some(id.as_bytes()));
                json.string("ifname", device.map(|device| &device.name[..]));
                json.string("message", Some(message.as_bytes()));
                json.string("next", Some(next.as_bytes()));
            });
        }
    });
    json.array("unseen", &mut |json| {
        for what in parts(&status.unseen, b',').filter(|what| !what.is_empty()) {
            json.string("", Some(what.trim_ascii()));
        }
    });
}

fn put_figures(json: &mut Json, survey: &Survey) {
    let Survey { device, ports, usage, counters: [keys, mean, failures, pages], .. } = survey;
    json.string("ifname", Some(&device.name));
    match &device.seat.function {
        Some(function) => json.display("address", function),
        None => json.string("address", None),
    }
    json.string("firmware", firmware(survey));
    json.array("ports", &mut |json| {
        for port in ports {
            json.object("", &mut |json| {
                json.number("port", Some(port.number.into()));
                json.string("state", Some(state(port)));
                json.string("netdev", Some(&port.interface[..]).filter(|it| !it.is_empty()));
            });
        }
    });
    json.number("regions", Some(usage.regions));
    json.number("handles", Some(usage.handles()));
    json.number("idle_handles", Some(usage.idle));
    json.number("limit", usage.limit);
    json.number("table_bytes", Some(usage.table_bytes));
    json.number("cold_registrations", Some(usage.cold));
    json.number("keys_created", *keys);
    json.number("key_mean_ns", *mean);
    json.number("key_failures", *failures);
    json.number("firmware_bytes", pages.map(|pages| pages.saturating_mul(FIRMWARE_PAGE)));
}
