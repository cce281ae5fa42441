//! Which lines of a settings file the drafts of `suggest` and `save` take the place of.

use std::collections::{BTreeMap, BTreeSet};

use super::draft::Draft;
use crate::rdma::device::Device;
use crate::rdma::selector::{Directory, Selector};
use crate::settings::{Binding, PinRequest, Settings, Target};

/// Which draft stands for each device.
pub struct Coverage<'a> {
    directory: Directory<'a>,
    /// By the device's index.
    drafts: BTreeMap<u32, &'a Draft>,
    replaced_ids: BTreeSet<&'a Selector>,
}

impl<'a> Coverage<'a> {
    pub fn new(drafts: &'a [Draft], devices: &'a [Device]) -> Self {
        let replaced_ids = drafts.iter().filter(|it| it.replaces).map(|it| &it.id).collect();
        let mut coverage =
            Self { directory: Directory::new(devices), drafts: BTreeMap::new(), replaced_ids };
        for draft in drafts {
            let indexes = coverage.indexes_of(draft);
            coverage.drafts.extend(indexes.into_iter().map(|index| (index, draft)));
        }
        coverage
    }

    fn indexes_of(&self, draft: &Draft) -> Vec<u32> {
        match draft.index {
            Some(index) => vec![index],
            None => self.directory.select(&draft.id).iter().map(|device| device.index).collect(),
        }
    }

    fn drafts_of(&self, selector: &Selector) -> Vec<Option<&Draft>> {
        let devices = self.directory.select(selector).into_iter();
        devices.map(|device| self.drafts.get(&device.index).copied()).collect()
    }

    /// A line goes once one of its devices has new pins, unless another still needs it.
    pub fn is_replaced(&self, selector: &Selector) -> bool {
        let drafts = self.drafts_of(selector);
        let replaces = |draft: &Option<&Draft>| draft.is_some_and(|draft| draft.replaces);
        self.replaced_ids.contains(selector)
            || drafts.iter().any(replaces) && drafts.iter().all(|it| replaces(it) || is_unused(it))
    }

    /// Whether its pins go, although some of its devices show no pools and so get no new ones.
    pub fn is_dropped(&self, target: &Target) -> bool {
        target.has_pins()
            && !self.replaced_ids.contains(&target.selector)
            && self.is_replaced(&target.selector)
            && self.drafts_of(&target.selector).iter().any(is_unused)
    }

    /// What the file pins for each of `drafts`, in their order.
    pub fn old_pins(
        &self,
        settings: &Settings,
        binding: &Binding,
        drafts: &[Draft],
    ) -> Vec<OldPins> {
        let kept: BTreeSet<_> = (settings.selectors().enumerate())
            .filter_map(|(id, selector)| (!self.is_replaced(selector)).then_some(id))
            .collect();
        let of_draft = |draft: &Draft| {
            let mut pins = OldPins {
                all: settings.for_device(settings.id_of(&draft.id)).pins,
                shared: Vec::new(),
            };
            for index in self.indexes_of(draft) {
                let targets = || binding.targets_of(index);
                pins.all.extend(settings.for_device(targets()).pins);
                pins.shared
                    .extend(settings.for_device(targets().filter(|it| kept.contains(it))).pins);
            }
            pins
        };
        drafts.iter().map(of_draft).collect()
    }

    /// The pins that stay for names which no device has now.
    pub fn unbound_pins(&self, settings: &Settings) -> Vec<PinRequest> {
        let is_unbound = |it: &Selector| {
            it.is_name() && self.directory.select(it).is_empty() && !self.is_replaced(it)
        };
        let targets = settings.selectors().enumerate().filter(|(_, it)| is_unbound(it));
        settings.for_device(targets.map(|(id, _)| id)).pins
    }
}

fn is_unused(draft: &Option<&Draft>) -> bool {
    draft.is_some_and(|draft| !draft.replaces && draft.map.pools().is_empty())
}

pub struct OldPins {
    /// Those for the draft's id, and for each of its devices.
    pub all: Vec<PinRequest>,
    /// Those that stay for the sake of other devices.
    pub shared: Vec<PinRequest>,
}
