//! Those for whom a settings file has a meaning, and what it should mean for each.

use std::collections::{BTreeMap, BTreeSet};

use super::draft::Draft;
use super::goal::{Counts, Goal, goal, keys_of, overlaps};
use super::reading::ids_of;
use crate::rdma::device::Device;
use crate::rdma::key::PoolKey;
use crate::rdma::selector::{Directory, Selector};
use crate::settings::{Binding, DeviceSettings, Settings, TargetId};

/// A device of this machine, or the devices elsewhere that a draft is for.
pub struct Subject {
    pub who: Who,
    /// What the file means for it now.
    pub before: DeviceSettings,
    /// The pins that it must have, by the keys as the lines spell them.
    pub wanted: Counts,
    /// Old keys whose pools would take regions from a wanted pin, even with a count of 0.
    pub forbidden: BTreeSet<PoolKey>,
    /// `None` if the command has left it out.
    pub goal: Option<Goal>,
    /// It is only here because a draft's wildcard means it.
    pub is_under_wildcard: bool,
}

#[derive(Clone)]
pub struct Who {
    /// What new lines call it.
    pub id: Selector,
    pub device: Option<Device>,
}

/// A file, as it applies to this machine's devices.
pub struct Meanings<'a> {
    settings: &'a Settings,
    binding: Binding,
}

impl<'a> Meanings<'a> {
    pub fn new(settings: &'a Settings, devices: &[Device]) -> Self {
        Self { settings, binding: Binding::new(settings.selectors(), devices) }
    }

    pub fn targets_of(&self, who: &Who) -> BTreeSet<TargetId> {
        match &who.device {
            Some(device) => self.binding.targets_of(device.index).collect(),
            None => [&who.id, &Selector::all()].iter().flat_map(|it| self.id_of(it)).collect(),
        }
    }

    pub fn id_of(&self, selector: &Selector) -> Option<TargetId> {
        self.settings.id_of(selector)
    }

    pub fn of(&self, who: &Who) -> DeviceSettings {
        self.settings.for_device(self.targets_of(who))
    }

    /// What the lines for names give that no device has now.
    pub fn of_unknown_names(&self) -> DeviceSettings {
        let targets = self.settings.selectors().enumerate();
        let unknown = targets.filter(|(id, it)| it.is_name() && !self.binding.is_bound(*id));
        self.settings.for_device(unknown.map(|(id, _)| id))
    }
}

pub fn counts(settings: &DeviceSettings) -> Counts {
    settings.pins.iter().map(|pin| (pin.key, pin.count)).collect()
}

/// One for each draft that has pins to give, in their order, and then the other devices.
pub fn subjects(meanings: &Meanings, drafts: &[Draft], devices: &[Device]) -> Vec<Subject> {
    let directory = Directory::new(devices);
    let mut subjects = Vec::new();
    // A sub-device shares its parent's address, and has no pools.
    let mut others: BTreeMap<u32, (&Device, Option<&Draft>)> =
        devices.iter().filter(|it| !it.is_sub_device).map(|it| (it.index, (it, None))).collect();
    for draft in drafts.iter().filter(|draft| draft.replaces) {
        let meant = directory.select(&draft.id);
        let mut device = None;
        if draft.index.is_none() && draft.id.is_wildcard() {
            for device in meant {
                others.entry(device.index).and_modify(|(_, covering)| *covering = Some(draft));
            }
        } else {
            let is_it = |it: &&&Device| draft.index.map_or(!it.is_sub_device, |at| at == it.index);
            device = meant.iter().find(is_it).map(|&device| device.clone());
            for twin in meant {
                others.remove(&twin.index);
            }
        }
        subjects.push(Subject::of(meanings, Who { id: draft.id.clone(), device }, draft.clone()));
    }
    for (device, covering) in others.into_values() {
        let is_other = |it: &&Device| it.index != device.index && !it.is_sub_device;
        let (lasting, by_name) = ids_of(device);
        let own = lasting.into_iter().find(|id| !directory.select(id).iter().any(is_other));
        let who = Who { id: own.unwrap_or(by_name), device: Some(device.clone()) };
        subjects.push(match covering {
            Some(draft) => {
                let (id, name) = (who.id.clone(), Some(device.name.clone()));
                let draft = Draft { id, name, ..draft.clone() };
                Subject { is_under_wildcard: true, ..Subject::of(meanings, who, draft) }
            }
            None => Subject::left_out(meanings, who),
        });
    }
    subjects
}

impl Subject {
    fn left_out(meanings: &Meanings, who: Who) -> Self {
        let before = meanings.of(&who);
        let (wanted, forbidden) = (counts(&before), BTreeSet::new());
        Self { who, before, wanted, forbidden, goal: None, is_under_wildcard: false }
    }

    fn of(meanings: &Meanings, who: Who, draft: Draft) -> Self {
        let before = meanings.of(&who);
        let map = draft.map.clone();
        let named: BTreeSet<PoolKey> = draft.pins.iter().map(|pin| pin.key).collect();
        // A card in another machine may be a PF, and a new line must not lower what it then has.
        let pf = meanings.id_of(&Selector::new(b"pf")).filter(|_| who.device.is_none());
        let as_pf = meanings.settings.for_device(pf).pins.into_iter();

        // Several keys may stand for one pool.
        let mut old = Counts::new();
        for pin in before.pins.iter().copied().chain(as_pf.filter(|pin| named.contains(&pin.key))) {
            let highest = old.entry(map.rewritten(&pin.key)).or_default();
            *highest = pin.count.max(*highest);
        }
        let goal = goal(draft, &old);
        let pools: Counts = goal.draft.pins.iter().map(|it| (it.key, it.count as u32)).collect();
        let pinned = keys_of(&goal.draft.pins);

        let (mut wanted, mut forbidden, mut unwritten) =
            (Counts::new(), BTreeSet::new(), pools.clone());
        for pin in &before.pins {
            let pool = map.rewritten(&pin.key);
            unwritten.remove(&pool);
            if let Some(count) = pools.get(&pool) {
                let is_untouched = !named.contains(&pool) && old.get(&pool) == Some(count);
                wanted.insert(pin.key, if is_untouched { pin.count } else { *count });
            } else if overlaps(&pinned, &pool) {
                forbidden.insert(pin.key);
            }
        }
        wanted.append(&mut unwritten);
        Self { who, before, wanted, forbidden, goal: Some(goal), is_under_wildcard: false }
    }

    /// What a key should get if some line gives it to the subject. `None` if none may.
    pub fn count_for(&self, key: &PoolKey) -> Option<u32> {
        let of_its_pool = |Goal { draft, .. }: &Goal| {
            draft.pin(&draft.map.rewritten(key)).map_or(0, |pin| pin.count as u32)
        };
        let goal = self.goal.as_ref().filter(|_| !self.forbidden.contains(key));
        self.wanted.get(key).copied().or(goal.map(of_its_pool))
    }

    /// Whether the file means for it what it should.
    pub fn is_content_with(&self, now: &DeviceSettings) -> bool {
        let period = |settings: &DeviceSettings| settings.aging.map(|aging| aging.seconds);
        let counts = counts(now);
        self.wanted.keys().all(|key| counts.contains_key(key))
            && counts.iter().all(|(key, count)| self.count_for(key) == Some(*count))
            && period(now) == period(&self.before)
    }
}
