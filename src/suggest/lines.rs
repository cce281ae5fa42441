//! The text and the JSON for a draft's goal.

use super::cap::Cap;
use super::draft::{Draft, PinSource};
use super::goal::Goal;
use super::pin::Pin;
use crate::output::json::{Json, JsonObject};
use crate::settings::comments;
use crate::text::{Inert, Size};

/// A total beyond this share of the device's limit on regions gets a warning.
const NEAR_LIMIT_PERCENT: u64 = 80;

/// Its lines of a settings file.
pub fn text(draft: &Draft, goal: &Goal) -> String {
    let pins = goal.pins.iter().map(|pin| pin_line(draft, pin));
    pins.chain(remark_lines(draft, goal)).map(|line| line + "\n").collect()
}

pub fn pin_line(draft: &Draft, pin: &Pin) -> String {
    let size = format!("up to {}", Size(pin.key.blocks.saturating_mul(page_size(draft))));
    let note = match draft.source {
        // It already says how large the regions are.
        PinSource::Described { .. } if pin.needed > 0 => pin.note.clone(),
        _ if pin.note.is_empty() => size,
        _ => format!("{size}; {}", pin.note),
    };
    let note = comments::note(&about(draft, &note));
    format!("dev {} pinned {} {}  {note}", draft.audience.id(), pin.key, pin.count)
}

pub fn remark_lines(draft: &Draft, goal: &Goal) -> Vec<String> {
    let line = |remark: &String| comments::remark(draft.audience.id(), &about(draft, remark));
    remarks(draft, goal).iter().map(line).collect()
}

fn about(draft: &Draft, text: &str) -> String {
    draft.audience.name().map_or_else(|| text.into(), |name| format!("{}: {text}", Inert(name)))
}

fn page_size(draft: &Draft) -> u64 {
    match draft.source {
        PinSource::Described { page_size, .. } => page_size,
        _ => rustix::param::page_size() as u64,
    }
}

pub fn results(draft: &Draft, goal: &Goal) -> Vec<JsonObject> {
    let result = |pin: &Pin| {
        JsonObject::new()
            .with("ifname", draft.audience.name())
            .with("dev", draft.audience.id().word())
            .with("key", Json::text(pin.key))
            .with("pinned", pin.count)
    };
    goal.pins.iter().map(result).collect()
}

/// The draft's comments, and a suggestion's totals.
pub fn remarks(draft: &Draft, goal: &Goal) -> Vec<String> {
    let mut remarks = [draft.comments.as_slice(), &goal.cuts].concat();
    match draft.policy() {
        Some(_) if draft.is_blank() => {
            remarks.push("no pool that can be pinned has been used".into())
        }
        Some(policy) => remarks.extend(totals(draft, goal, policy.headroom_percent)),
        None => {}
    }
    if !matches!(draft.source, PinSource::Described { .. }) && !draft.pins.is_empty() {
        let page = Size(page_size(draft));
        remarks.push(format!("sizes are for pages of {page}; huge pages hold larger regions"));
    }
    remarks
}

fn totals(draft: &Draft, goal: &Goal, headroom_percent: u64) -> Vec<String> {
    let (Cap { handles, bytes }, regions) = (Cap::used_by(&goal.pins), draft.regions());
    let mut totals = vec![format!(
        "total {handles} handles with about {} of tables; this run counted {regions} regions \
         and {headroom_percent}% headroom",
        Size(bytes)
    )];
    if handles > regions {
        totals.push("a region's pool can differ at each boot, so it counts in several".into());
    }
    if let Some(limit) = draft.region_limit
        && handles.saturating_mul(100) >= limit.saturating_mul(NEAR_LIMIT_PERCENT)
    {
        totals.push(format!(
            "warning: that is near or above the device's limit of {limit} regions, which idle \
             handles count towards"
        ));
    }
    totals
}
