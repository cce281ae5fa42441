//! Merges drafts into a settings file.
//!
//! A draft owns the lines that frmr has written for its id, and changes no others. It raises
//! another line's pin with a line of its own after it. That goes before any later line with a
//! higher count, so it lowers nothing, whichever devices that line may be for.
//!
//! A draft that replaces also owns a person's lines for just its devices, and overrides the others.

use super::cap::Cap;
use super::draft::{Audience, Draft};
use super::goal::{Counts, Goal, OldPins, goal};
use super::lines;
use super::local::{LocalDevice, LocalMachine};
use crate::pools::map::serves;
use crate::rdma::key::PoolKey;
use crate::rdma::selector::Selector;
use crate::settings::edit::{Document, Entry, Position};

pub struct Merge<'s> {
    pub document: Document,
    local: &'s LocalMachine,
    /// Whether the file means something else now.
    pub has_new_pins: bool,
    pub notices: Vec<String>,
}

/// How a line bears on a draft.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LineRelation {
    Own,
    /// It is for all of the draft's devices.
    Covering,
    /// It may be for some of them, on some machine or at some point of a boot.
    Possible,
}

struct WeighedLine<'d> {
    position: &'d Position,
    entry: &'d Entry,
    relation: LineRelation,
}

impl<'s> Merge<'s> {
    pub fn new(document: Document, local: &'s LocalMachine) -> Self {
        Self { document, local, has_new_pins: false, notices: Vec::new() }
    }

    /// Merges the drafts of one command, and gives their goals.
    pub fn add(&mut self, drafts: &[Draft]) -> Vec<Goal> {
        let goals = self.goals(drafts);
        for (draft, goal) in drafts.iter().zip(&goals).filter(|(draft, _)| !draft.is_blank()) {
            self.write(draft, goal);
            for id in self.exceptions(&draft.audience) {
                let draft = [Draft { audience: Audience::Selected(id), ..draft.clone() }];
                self.add(&draft);
            }
        }
        goals
    }

    /// The words of the lines for single devices of a group. Those devices should get its pins too.
    fn exceptions(&self, group: &Audience) -> Vec<Selector> {
        let members = self.local.devices_of(group.id()).into_iter().filter(|_| group.is_group());
        let has_lines = |id: &&Selector| {
            let lines = self.document.entries_for(&[id]);
            !id.is_wildcard() && lines.iter().any(|(_, it)| it.device.as_ref() == Some(id))
        };
        members.flat_map(|device| &device.selectors).filter(has_lines).cloned().collect()
    }

    /// A goal for each draft. Together the goals keep the machine's pins under half of its memory.
    pub fn goals(&self, drafts: &[Draft]) -> Vec<Goal> {
        let goal_within = |draft: &Draft, growth: u64| {
            let lines = if draft.is_blank() { Vec::new() } else { self.lines_for(draft) };
            let given = certain_counts(&lines);
            let (before, devices) =
                (table_bytes(&given), self.local.devices_of(draft.audience.id()));
            // A device of a group may have lines of its own too.
            let handles_left = |device: &&LocalDevice| {
                let beyond = |(key, count): (&PoolKey, &u32)| {
                    count.saturating_sub(*given.get(key).unwrap_or(&0))
                };
                let own: u64 = self.counts_of(device).iter().map(beyond).map(u64::from).sum();
                Some(device.region_limit?.saturating_sub(own))
            };
            let handles = devices.iter().filter_map(handles_left).chain(draft.region_limit).min();
            let bytes = if devices.is_empty() { u64::MAX } else { before.saturating_add(growth) };
            let goal = goal(
                draft,
                &old_pins(draft, &lines),
                Cap { handles: handles.unwrap_or(u64::MAX), bytes },
            );
            let growth = Cap::used_by(&goal.pins).bytes.saturating_sub(before);
            (goal, vec![growth; devices.len()])
        };
        let (goals, growths): (_, Vec<_>) =
            drafts.iter().map(|it| goal_within(it, u64::MAX)).unzip();
        let growths = growths.concat();
        let memory = self.local.memory.filter(|_| !growths.is_empty());
        match memory.and_then(|it| fair_share(growths, (it / 2).saturating_sub(self.table_bytes())))
        {
            Some(share) => drafts.iter().map(|draft| goal_within(draft, share).0).collect(),
            None => goals,
        }
    }

    /// What the file's pins take on the machine's devices.
    pub fn table_bytes(&self) -> u64 {
        self.local
            .devices
            .iter()
            .map(|it| table_bytes(&self.counts_of(it)))
            .fold(0, u64::saturating_add)
    }

    fn counts_of(&self, device: &LocalDevice) -> Counts {
        let entries = self.document.entries_for(&Vec::from_iter(&device.selectors));
        let meant = entries
            .iter()
            .filter(|(_, it)| it.device.as_ref().is_none_or(|it| device.is_meant_by(it)));
        meant.flat_map(|(_, entry)| entry.pins.iter().copied()).collect()
    }

    fn lines_for(&self, draft: &Draft) -> Vec<WeighedLine<'_>> {
        let (audience, id) = (&draft.audience, draft.audience.id());
        let device = self.local.devices_of(id).pop().filter(|_| !audience.is_group());
        let entries = match device {
            Some(device) => self.document.entries_for(&Vec::from_iter(&device.selectors)),
            None if audience.is_group() => self.document.entries().collect(),
            // A name and an address may be two words for one device.
            None => {
                let others = self.document.devices_not_in(id.notation());
                self.document.entries_for(&Vec::from_iter(others.chain([id])))
            }
        };
        let relation = |entry: &Entry| {
            // A pin without a device is for a machine that has only one.
            let (covers, is_sole) = entry.device.as_ref().map_or((true, device.is_some()), |it| {
                let covers =
                    device.map_or_else(|| audience.is_within(it), |device| device.is_meant_by(it));
                (
                    covers,
                    it == id || covers && !it.is_wildcard() && self.local.devices_of(it).len() == 1,
                )
            });
            if is_sole && draft.replaces() || entry.is_marked && entry.device.as_ref() == Some(id) {
                LineRelation::Own
            } else if covers {
                LineRelation::Covering
            } else {
                LineRelation::Possible
            }
        };
        entries
            .into_iter()
            .map(|(position, entry)| WeighedLine { position, entry, relation: relation(entry) })
            .collect()
    }

    fn write(&mut self, draft: &Draft, goal: &Goal) {
        let (audience, lines) = (&draft.audience, self.lines_for(draft));
        let before = certain_counts(&lines);
        let wanted = Counts::from_iter(goal.pins.iter().map(|pin| (pin.key, pin.count as u32)));
        let changes = differences(&before, &wanted);
        let warnings = overlaps(&lines, draft, goal, &self.document.path);

        // `--replace` makes a person's line frmr's, even if its counts stay.
        let is_taken_over = |line: &WeighedLine| {
            line.relation == LineRelation::Own && !line.entry.is_marked && draft.policy().is_some()
        };
        let takes_over = lines.iter().any(is_taken_over);
        let is_outdated = |line: &WeighedLine| {
            let pins = &line.entry.pins;
            let is_remark = line.entry.is_marked && pins.is_empty();
            let differs = pins.iter().any(|(key, _)| before.get(key) != wanted.get(key));
            line.relation == LineRelation::Own && (is_remark || differs) || is_taken_over(line)
        };
        // For each pin: the count that the lines which stay give it, and the place for a new line.
        let mut places = vec![(None, None); goal.pins.len()];
        for line in &lines {
            let is_outdated = is_outdated(line);
            for &(key, count) in &line.entry.pins {
                let position = goal.pins.binary_search_by_key(&key, |pin| pin.key).ok();
                let Some((given, place)) = position.and_then(|it| places.get_mut(it)) else {
                    continue;
                };
                if line.relation != LineRelation::Possible && !is_outdated {
                    (*given, *place) = (Some(count), None);
                } else if is_outdated || Some(&count) > wanted.get(&key) {
                    place.get_or_insert_with(|| line.position.clone());
                }
            }
        }
        let outdated =
            Vec::from_iter(lines.iter().filter(|it| is_outdated(it)).map(|it| it.position.clone()));

        let notices = goal.cuts.iter().chain(&changes).map(|it| format!("{audience}: {it}"));
        self.notices.extend(notices.chain(warnings));
        if changes.is_empty() && !takes_over {
            return;
        }
        self.has_new_pins |= !changes.is_empty();
        for (pin, (given, place)) in goal.pins.iter().zip(places) {
            if given != Some(pin.count as u32) {
                let line = lines::pin_line(draft, pin);
                self.document.add(
                    place.as_ref(),
                    audience.id(),
                    Some((pin.key, pin.count as u32)),
                    &line,
                );
            }
        }
        outdated.iter().for_each(|position| self.document.strip(position));
        for remark in lines::remark_lines(draft, goal) {
            self.document.add(None, audience.id(), None, &remark);
        }
    }
}

/// The pins that the draft's devices are sure to get from `lines`. The later line wins.
fn certain_counts(lines: &[WeighedLine]) -> Counts {
    let certain = lines.iter().filter(|it| it.relation != LineRelation::Possible);
    certain.flat_map(|it| it.entry.pins.iter().copied()).collect()
}

fn table_bytes(counts: &Counts) -> u64 {
    let tables = counts.iter().map(|(key, &count)| key.table_bytes().saturating_mul(count.into()));
    tables.fold(0, u64::saturating_add)
}

fn old_pins(draft: &Draft, lines: &[WeighedLine]) -> OldPins {
    let mut old = OldPins::default();
    for line in lines {
        for &(key, count) in &line.entry.pins {
            match line.relation {
                LineRelation::Own => {
                    old.own.insert(key, count);
                    // An exception that `save` or `--replace` has made still holds.
                    old.floors.entry(key).and_modify(|floor| *floor = count.min(*floor));
                }
                LineRelation::Covering => {
                    old.own.remove(&key);
                    old.floors.insert(key, if draft.replaces() { 0 } else { count });
                }
                LineRelation::Possible => {}
            }
        }
    }
    if draft.policy().is_some_and(|policy| !policy.keeps_old_pins) {
        old.own.clear();
    }
    old
}

/// The most that each may take of `room`, if not all `wishes` fit. What one leaves goes to the others.
fn fair_share(mut wishes: Vec<u64>, mut room: u64) -> Option<u64> {
    wishes.sort();
    for (others, &wish) in (1..=wishes.len() as u64).rev().zip(&wishes) {
        if wish > room / others {
            return Some(room / others);
        }
        room -= wish;
    }
    None
}

fn differences(before: &Counts, after: &Counts) -> Vec<String> {
    let mut keys = Vec::from_iter(before.keys().chain(after.keys()));
    keys.sort();
    keys.dedup();
    let difference = |key: &PoolKey| match (before.get(key), after.get(key)) {
        (from, to) if from == to => None,
        (None, Some(0)) => Some(format!("{key} is added as an empty pool")),
        (Some(0), None) => Some(format!("the empty pool {key} is taken out")),
        (from, to) => {
            let (from, to) = (from.unwrap_or(&0), to.unwrap_or(&0));
            Some(format!("{key} goes from {from} to {to} handles"))
        }
    };
    keys.into_iter().filter_map(difference).collect()
}

/// A pool that another line names takes some of the regions of any pool that it overlaps.
fn overlaps(lines: &[WeighedLine], draft: &Draft, goal: &Goal, path: &[u8]) -> Vec<String> {
    // Names change during a boot.
    let may_apply = |line: &&WeighedLine| match line.relation {
        LineRelation::Own => false,
        LineRelation::Covering => true,
        LineRelation::Possible => line.entry.device.as_ref().is_some_and(Selector::is_name),
    };
    let needed = Vec::from_iter(goal.pins.iter().filter(|pin| pin.needed > pin.floor));
    let mut warnings = Vec::new();
    for WeighedLine { entry, .. } in lines.iter().filter(may_apply) {
        for (key, _) in &entry.pins {
            let overlaps = |new: &PoolKey| new != key && (serves(key, new) || serves(new, key));
            if let Some(new) = needed.iter().map(|pin| pin.key).find(overlaps) {
                let warning = format!(
                    "warning: its pool {key} overlaps the new pin {new}, and may leave regions of {} cold",
                    draft.audience
                );
                warnings.push(entry.origin.label(path, warning));
            }
        }
    }
    warnings
}
