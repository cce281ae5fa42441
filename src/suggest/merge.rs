//! Makes the smallest edit that gives a settings file the meaning which drafts ask for.

use std::collections::{BTreeMap, BTreeSet};

use super::draft::Draft;
use super::goal::{Counts, keys_of, overlaps};
use super::subject::{Meanings, Subject, counts, subjects};
use crate::error::Result;
use crate::host::input_name;
use crate::rdma::device::Device;
use crate::rdma::key::PoolKey;
use crate::rdma::selector::Selector;
use crate::settings::edit::{Document, Edits, Recount};
use crate::settings::{DeviceSettings, Origin, PinRequest, TargetId, comments};

pub struct Merged {
    pub document: Document,
    /// The drafts, with the old pins that they have taken in.
    pub drafts: Vec<Draft>,
    /// Whether the file means something else now.
    pub changed: bool,
    pub notices: Vec<String>,
}

pub fn merge(old: Document, drafts: &[Draft], devices: &[Device]) -> Result<Merged> {
    let meanings = Meanings::new(&old.settings, devices);
    let subjects = subjects(&meanings, drafts, devices);
    let mut warnings = warnings(&meanings.of_unknown_names(), &subjects, &old.settings.file);

    // Each step works on what the one before has left. A wildcard's lines go before a device's.
    let names = devices.iter().map(|device| device.name.as_slice());
    let names = names.chain(drafts.iter().filter_map(|draft| draft.name.as_deref())).collect();
    let mut document = old;
    let removals = Editor::new(&document, &subjects, devices).removals()?;
    warnings.extend(losses_elsewhere(&document, &removals, drafts));
    document = document.edited(&removals, &names)?;
    for is_here in [false, true] {
        let editor = Editor::new(&document, &subjects, devices);
        let edits = editor.amendments(|subject| subject.who.is_here() == is_here);
        document = document.edited(&edits, &names)?;
    }

    let changes = read_back(&document, &subjects, devices)?;
    let (mut finished, mut notices) = (drafts.to_vec(), Vec::new());
    for Subject { draft, goal, .. } in subjects {
        if let Some((draft, goal)) = draft.and_then(|at| finished.get_mut(at)).zip(goal) {
            notices.extend(goal.cuts.iter().map(|cut| format!("{draft}: {cut}")));
            *draft = goal.draft;
        }
    }
    let changed = !changes.is_empty();
    notices.extend(changes.into_iter().chain(warnings));
    Ok(Merged { document, drafts: finished, changed, notices })
}

struct Editor<'a> {
    document: &'a Document,
    meanings: Meanings<'a>,
    subjects: &'a [Subject],
    /// The positions of the subjects that each target means.
    audiences: BTreeMap<TargetId, Vec<usize>>,
}

impl<'a> Editor<'a> {
    fn new(document: &'a Document, subjects: &'a [Subject], devices: &[Device]) -> Self {
        let meanings = Meanings::new(&document.settings, devices);
        let mut audiences = BTreeMap::<_, Vec<_>>::new();
        for (position, subject) in subjects.iter().enumerate() {
            for target in meanings.targets_of(&subject.who) {
                audiences.entry(target).or_default().push(position);
            }
        }
        Self { document, meanings, subjects, audiences }
    }

    fn audience(&self, selector: &Selector) -> Vec<(usize, &Subject)> {
        let positions = self.meanings.id_of(selector).and_then(|id| self.audiences.get(&id));
        let positions = positions.into_iter().flatten();
        positions.filter_map(|&position| Some((position, self.subjects.get(position)?))).collect()
    }

    /// A pin goes if it is in someone's way, or if nobody needs it, not even as an exception.
    fn removals(&self) -> Result<Edits> {
        let (mut edits, mut inherited) = (Edits::default(), BTreeSet::new());
        for (selector, PinRequest { key, origin, .. }) in self.document.pins() {
            let audience = self.audience(&selector);
            let hindered = audience.iter().find(|(_, it)| it.forbidden.contains(&key));
            // With none of a wildcard's devices here, nothing could make up for its line.
            let is_known = audience.iter().any(|(_, it)| it.who.is_here() || it.who.id == selector);
            let is_needed = audience.iter().any(|(position, subject)| {
                subject.wanted.contains_key(&key) || inherited.contains(&(*position, key))
            });
            if let Some((_, Subject { who, .. })) = hindered.filter(|_| !is_known) {
                let why = format!(
                    "other devices may need this line, but its key {key} overlaps a new pin for \
                     '{}'; limit it to those devices, or remove it. The file is left as it was",
                    who.id
                );
                return Err(failure!("{}", origin.label(&self.document.settings.file, why)));
            } else if is_known && (hindered.is_some() || !is_needed) {
                edits.removed.insert((origin, key));
            } else {
                inherited.extend(audience.iter().map(|(position, _)| (*position, key)));
            }
        }
        Ok(edits)
    }

    /// A count changes in its place if the line is the subject's alone. Else a new line overrides it.
    fn amendments(&self, is_due: impl Fn(&Subject) -> bool) -> Edits {
        let mut edits = Edits::default();
        for subject in self.subjects.iter().filter(|subject| is_due(subject)) {
            let now = self.meanings.of(&subject.who);
            let origins: BTreeMap<_, _> = now.pins.iter().map(|it| (it.key, it.origin)).collect();
            let now = counts(&now);
            let keys = now.keys().chain(subject.wanted.keys());
            let wanted: Counts =
                keys.filter_map(|key| Some((*key, subject.count_for(key)?))).collect();

            for (&key, &count) in wanted.iter().filter(|(key, count)| now.get(key) != Some(count)) {
                let (origin, note) = (origins.get(&key).copied(), note(subject, &key));
                if let Some(origin) = origin.filter(|&origin| self.is_own(subject, origin)) {
                    edits.recounted.insert((origin, key), Recount { count, note });
                    continue;
                }
                let line = format!("dev {} pinned {key} {count}  {note}", subject.who.id);
                match self.first_exception(subject, &key, origin) {
                    Some(exception) => edits.inserted.entry(exception).or_default().push(line),
                    None => edits.appended.push(line),
                }
            }
            if let Some(goal) = subject.goal.as_ref().filter(|_| subject.draft.is_some())
                && wanted != counts(&subject.before)
            {
                edits.outdated_remarks.insert(subject.who.id.clone());
                edits.appended.extend(goal.draft.remark_lines());
            }
        }
        edits
    }

    fn is_own(&self, subject: &Subject, line: Origin) -> bool {
        self.document.selector_at(line).is_some_and(|selector| {
            selector == subject.who.id
                || !selector.is_wildcard() && self.audience(&selector).len() == 1
        })
    }

    /// A wildcard's new line must not override what a later line than `after` says for some device.
    fn first_exception(
        &self,
        subject: &Subject,
        key: &PoolKey,
        after: Option<Origin>,
    ) -> Option<Origin> {
        if subject.who.is_here() || !subject.who.id.is_wildcard() {
            return None;
        }
        let mut pins = self.document.pins().map(|(_, pin)| pin);
        pins.find(|pin| pin.key == *key && Some(pin.origin) > after).map(|pin| pin.origin)
    }
}

fn note(subject: &Subject, key: &PoolKey) -> String {
    match &subject.goal {
        Some(goal) => goal.draft.note_for(&goal.draft.map.rewritten(key)),
        None => comments::note("kept from a line that had to go"),
    }
}

/// Checks that the file means what it should, and tells each change.
fn read_back(document: &Document, subjects: &[Subject], devices: &[Device]) -> Result<Vec<String>> {
    let meanings = Meanings::new(&document.settings, devices);
    let (mut changes, mut of_wildcard) = (Vec::new(), BTreeSet::new());
    for subject in subjects {
        let now = meanings.of(&subject.who);
        if !subject.is_content_with(&now) {
            return Err(failure!(
                "{}: its lines for '{}' are also for devices that need other pins; give each \
                 device lines of its own. The file is left as it was",
                input_name(&document.settings.file),
                subject.who.id
            ));
        }
        let Some(goal) = &subject.goal else { continue };
        for change in differences(&counts(&subject.before), &counts(&now)) {
            if subject.draft.is_some() || !of_wildcard.contains(&change) {
                changes.push(format!("{}: {change}", goal.draft));
            }
            if !subject.who.is_here() {
                of_wildcard.insert(change);
            }
        }
    }
    Ok(changes)
}

fn differences(before: &Counts, after: &Counts) -> Vec<String> {
    let keys: BTreeSet<_> = before.keys().chain(after.keys()).collect();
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

/// A wildcard's pin that goes is lost to the devices that are not here now.
fn losses_elsewhere(document: &Document, removals: &Edits, drafts: &[Draft]) -> Vec<String> {
    let is_lost = |(selector, pin): &(Selector, PinRequest)| {
        pin.count > 0
            && selector.is_wildcard()
            && removals.removed.contains(&(pin.origin, pin.key))
            && drafts.iter().all(|draft| draft.id != *selector)
    };
    let notice = |(selector, PinRequest { key, origin, .. })| {
        let loss = format!(
            "the pin of {key} for '{selector}' is taken out, also for any such device that is not \
             here now"
        );
        origin.label(&document.settings.file, loss)
    };
    document.pins().filter(is_lost).map(notice).collect()
}

/// A line for a name that no device has now may be for one of the subjects at boot.
fn warnings(unknown: &DeviceSettings, subjects: &[Subject], file: &[u8]) -> Vec<String> {
    let mut warnings = Vec::new();
    for subject in subjects.iter().filter(|subject| subject.who.is_here()) {
        let Some(goal) = &subject.goal else { continue };
        let (draft, pinned) = (&goal.draft, keys_of(&goal.draft.pins));
        for PinRequest { key, origin, .. } in &unknown.pins {
            if overlaps(&pinned, &draft.map.rewritten(key)) {
                let warning = format!(
                    "warning: this line may apply to {draft} at boot, when devices have other \
                     names, and its key {key} overlaps a new pin"
                );
                warnings.push(origin.label(file, warning));
            }
        }
    }
    warnings
}
