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
    /// The position of the draft that is for just this subject. A device has none if it is only
    /// among those that a draft's wildcard means.
    pub draft: Option<usize>,
}

pub struct Who {
    /// What new lines call it.
    pub id: Selector,
    pub place: Place,
}

pub enum Place {
    Here {
        index: u32,
    },
    /// All that is known of it, apart from its id.
    Elsewhere {
        name: Vec<u8>,
        is_pf: bool,
    },
}

impl Who {
    pub fn is_here(&self) -> bool {
        matches!(self.place, Place::Here { .. })
    }
}

/// A file, as it applies to this machine's devices.
pub struct Meanings<'a> {
    settings: &'a Settings,
    binding: Binding,
    wildcards: Vec<(TargetId, &'a Selector)>,
}

impl<'a> Meanings<'a> {
    pub fn new(settings: &'a Settings, devices: &[Device]) -> Self {
        let wildcards =
            settings.selectors().enumerate().filter(|(_, it)| it.is_wildcard()).collect();
        Self { settings, binding: Binding::new(settings.selectors(), devices), wildcards }
    }

    pub fn targets_of(&self, who: &Who) -> BTreeSet<TargetId> {
        match &who.place {
            Place::Here { index } => self.binding.targets_of(*index).collect(),
            Place::Elsewhere { name, is_pf } => {
                let means =
                    |it: &Selector| it.is_all() || it.is_pf() && *is_pf || it.fits_name(name);
                let wildcards = self.wildcards.iter().filter(|(_, it)| means(it));
                wildcards.map(|(id, _)| *id).chain(self.id_of(&who.id)).collect()
            }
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

/// One for each draft that has pins to give, and then the other devices.
pub fn subjects(meanings: &Meanings, drafts: &[Draft], devices: &[Device]) -> Vec<Subject> {
    let directory = Directory::new(devices);
    let mut subjects = Vec::new();
    // A sub-device shares its parent's address, and has no pools.
    let mut others: BTreeMap<u32, (&Device, Option<&Draft>)> =
        devices.iter().filter(|it| !it.is_sub_device).map(|it| (it.index, (it, None))).collect();
    for (position, draft) in drafts.iter().enumerate().filter(|(_, draft)| draft.replaces) {
        let meant = directory.select(&draft.id);
        let name = draft.name.clone().unwrap_or_else(|| draft.id.word().to_vec());
        let mut place = Place::Elsewhere { name, is_pf: draft.is_pf };
        if draft.index.is_none() && draft.id.is_wildcard() {
            for device in meant {
                others.entry(device.index).and_modify(|(_, covering)| *covering = Some(draft));
            }
        } else {
            let is_it = |it: &&&Device| draft.index.map_or(!it.is_sub_device, |at| at == it.index);
            place = meant.iter().find(is_it).map_or(place, |it| Place::Here { index: it.index });
            for twin in meant {
                others.remove(&twin.index);
            }
        }
        let subject = Subject::of(meanings, Who { id: draft.id.clone(), place }, draft.clone());
        subjects.push(Subject { draft: Some(position), ..subject });
    }
    for (device, covering) in others.into_values() {
        let is_other = |it: &&Device| it.index != device.index && !it.is_sub_device;
        let (lasting, by_name) = ids_of(device);
        let own = lasting.into_iter().find(|id| !directory.select(id).iter().any(is_other));
        let who = Who { id: own.unwrap_or(by_name), place: Place::Here { index: device.index } };
        subjects.push(match covering {
            Some(draft) => {
                let (id, name) = (who.id.clone(), Some(device.name.clone()));
                Subject::of(meanings, who, Draft { id, name, ..draft.clone() })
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
        Self { who, before, wanted, forbidden, goal: None, draft: None }
    }

    fn of(meanings: &Meanings, who: Who, draft: Draft) -> Self {
        let before = meanings.of(&who);
        let map = draft.map.clone();
        let named: BTreeSet<PoolKey> = draft.pins.iter().map(|pin| pin.key).collect();

        // Several keys may stand for one pool.
        let mut old = Counts::new();
        for pin in &before.pins {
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
                // Keys that disagree about a pool stay so, unless the draft has a say in it.
                let is_untouched = !named.contains(&pool) && old.get(&pool) == Some(count);
                wanted.insert(pin.key, if is_untouched { pin.count } else { *count });
            } else if overlaps(&pinned, &pool) {
                forbidden.insert(pin.key);
            }
        }
        wanted.append(&mut unwritten);
        Self { who, before, wanted, forbidden, goal: Some(goal), draft: None }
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
