//! Which lines of a settings file the drafts of `suggest` and `save` take the place of.

use super::draft::Draft;
use crate::index::Index;
use crate::rdma::device::Device;
use crate::rdma::selector::Directory;
use crate::settings::edit::{Document, Subject};
use crate::settings::{Settings, Wish};

/// What the pins in the file mean for the drafts.
#[derive(Default)]
pub struct OldPins {
    pub of_drafts: Vec<DraftsPins>,
    /// Those for names that no device has now.
    pub unbound: Vec<Wish>,
    /// The targets whose pins go, although some of their devices show no pools.
    pub dropped: Vec<usize>,
}

#[derive(Default)]
pub struct DraftsPins {
    /// Those for its id, and for each of its devices.
    pub all: Vec<Wish>,
    /// Those that stay for the sake of other devices.
    pub shared: Vec<Wish>,
}

impl OldPins {
    /// Also adds what stays of the file to `text`.
    #[inline(never)]
    pub fn sort_out(
        &mut self,
        document: &Document,
        drafts: &[Draft],
        devices: &[Device],
        text: &mut Vec<u8>,
    ) {
        let (settings, directory) = (&document.settings, Directory::new(devices));
        let (owners, list, words) = Default::default();
        let mut audiences = Audiences { directory, drafts, owners, list, words };
        audiences.find_owners();
        for selector in settings.selectors() {
            audiences.position(&selector.0);
        }
        for draft in drafts {
            let mut pins = DraftsPins::default();
            let own = audiences.position(&draft.id);
            if let Some(audience) = audiences.list.get_mut(own).filter(|_| draft.replaces) {
                *audience = Audience { has_replaced: true, ..Audience::default() };
            }
            add_wishes(&mut pins.all, settings, &[own]);
            self.of_drafts.push(pins);
        }

        // Both are by the position of a device.
        let (mut targets, mut kept, mut unbound) = (Index::default(), Index::default(), Vec::new());
        for (position, (target, audience)) in
            settings.targets.iter().zip(&audiences.list).enumerate()
        {
            let meant = audiences.directory.positions(&target.selector.0);
            let is_replaced = audiences.is_replaced(position);
            for device in &meant {
                targets.add(&device.to_ne_bytes(), position);
                if !is_replaced {
                    kept.add(&device.to_ne_bytes(), position);
                }
            }
            if is_replaced && target.has_pins && audience.has_unused {
                self.dropped.push(position);
            } else if !is_replaced && meant.is_empty() && target.selector.is_name() {
                unbound.push(position);
            }
        }
        add_wishes(&mut self.unbound, settings, &unbound);
        for (device, &owner) in audiences.owners.iter().enumerate() {
            if let Some(pins) = self.of_drafts.get_mut(owner) {
                add_wishes(&mut pins.all, settings, targets.get(&device.to_ne_bytes()));
                add_wishes(&mut pins.shared, settings, kept.get(&device.to_ne_bytes()));
            }
        }

        document.put_without(text, &mut |subject| {
            let position = match subject {
                Subject::Target(target) => target,
                Subject::Device(word) => audiences.position(word),
            };
            audiences.is_replaced(position)
        });
    }
}

#[inline(never)]
fn add_wishes(wishes: &mut Vec<Wish>, settings: &Settings, targets: &[usize]) {
    wishes.extend_from_slice(&settings.for_device(targets).wishes);
}

/// What the drafts say of the devices that a line is for.
#[derive(Clone, Copy, Default)]
struct Audience {
    has_replaced: bool,
    has_kept: bool,
    /// One shows no pools, so a line for several devices need not stay for its sake.
    has_unused: bool,
}

impl Audience {
    fn add(&mut self, draft: Option<&Draft>) {
        match draft {
            Some(draft) if draft.replaces => self.has_replaced = true,
            Some(draft) if draft.map.pools().is_empty() => self.has_unused = true,
            _ => self.has_kept = true,
        }
    }
}

/// The audience of each word that stands for devices, worked out once.
struct Audiences<'a> {
    directory: Directory<'a>,
    drafts: &'a [Draft],
    /// For each device, the position of its draft, or one past them all.
    owners: Vec<usize>,
    /// Those of the file's targets come first, in their order.
    list: Vec<Audience>,
    words: Index,
}

impl Audiences<'_> {
    fn find_owners(&mut self) {
        let mut indexes = Index::default();
        for (position, device) in self.directory.devices.iter().enumerate() {
            indexes.add(&device.index.to_ne_bytes(), position);
            self.owners.push(self.drafts.len());
        }
        for (owner, draft) in self.drafts.iter().enumerate() {
            let meant;
            let positions = if let Some(index) = draft.index {
                indexes.get(&index.to_ne_bytes())
            } else {
                meant = self.directory.positions(&draft.id);
                &meant
            };
            for &position in positions {
                if let Some(place) = self.owners.get_mut(position) {
                    *place = owner;
                }
            }
        }
    }

    /// Where the audience of `word` is in the list.
    #[inline(never)]
    fn position(&mut self, word: &[u8]) -> usize {
        if let &[known] = self.words.get(word) {
            return known;
        }
        let mut audience = Audience::default();
        for &position in &self.directory.positions(word) {
            audience.add(self.owners.get(position).and_then(|&owner| self.drafts.get(owner)));
        }
        self.words.add(word, self.list.len());
        self.list.push(audience);
        self.list.len() - 1
    }

    #[inline(never)]
    fn is_replaced(&self, position: usize) -> bool {
        self.list.get(position).is_some_and(|it| it.has_replaced && !it.has_kept)
    }
}
