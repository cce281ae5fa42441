//! What the lines, taken together, ask of each device.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::parse::parse_file;
use super::statement::{Change, Origin, Statement};
use crate::error::Result;
use crate::rdma::device::Device;
use crate::rdma::key::PoolKey;
use crate::rdma::selector::{self, Selector};

const MAX_TARGETS: usize = 4096;

/// A position in [`Settings::targets`].
pub type TargetId = usize;

#[derive(Debug)]
pub struct Settings {
    /// The path that messages name.
    pub file: Vec<u8>,
    /// Each once, so that a long file looks its devices up once.
    pub targets: Vec<Target>,
    ids: BTreeMap<Selector, TargetId>,
    count: usize,
    /// The first line that pins without naming a device.
    pin_without_device: Option<Origin>,
}

/// The lines that have the same word for their devices.
#[derive(Debug)]
pub struct Target {
    pub selector: Selector,
    pub first: Origin,
    pub settings: Vec<Setting>,
}

#[derive(Clone, Copy, Debug)]
pub struct Setting {
    pub origin: Origin,
    pub change: Change,
    /// How many settings were written before it.
    rank: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DeviceSettings {
    pub aging: Option<Aging>,
    /// In the order to send them.
    pub pins: Vec<PinRequest>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Aging {
    pub seconds: u32,
    pub origin: Origin,
}

/// A pin that is asked of one device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PinRequest {
    pub key: PoolKey,
    pub count: u32,
    pub origin: Origin,
}

impl Settings {
    pub fn new(file: &[u8]) -> Self {
        let (targets, ids) = (Vec::new(), BTreeMap::new());
        Self { file: file.to_vec(), targets, ids, count: 0, pin_without_device: None }
    }

    pub fn parse(file: &[u8], text: &[u8]) -> Result<Self> {
        let mut settings = Self::new(file);
        for line in parse_file(file, text) {
            if let (_, Some(statement)) = line? {
                settings.add(&statement)?;
            }
        }
        Ok(settings)
    }

    pub fn add(&mut self, statement: &Statement) -> Result {
        let origin = statement.origin;
        if statement.device.is_none() && statement.has_pins() {
            self.pin_without_device.get_or_insert(origin);
        }
        let ranks = self.count..;
        let settings = (statement.clauses.iter().zip(ranks)).map(|(clause, rank)| Setting {
            origin,
            change: clause.change,
            rank,
        });
        self.count += statement.clauses.len();

        let selector = statement.selector();
        if let Some(target) = self.id_of(&selector).and_then(|id| self.targets.get_mut(id)) {
            target.settings.extend(settings);
        } else if self.targets.len() < MAX_TARGETS {
            self.ids.insert(selector.clone(), self.targets.len());
            self.targets.push(Target { selector, first: origin, settings: settings.collect() });
        } else {
            let error = format!("the settings name more than {MAX_TARGETS} different devices");
            return Err(usage!("{}", origin.label(&self.file, error)));
        }
        Ok(())
    }

    /// A pin may leave its device out only if there is no choice.
    pub fn check_devices(&self, devices: &[Device]) -> Result {
        let Some(origin) = self.pin_without_device.filter(|_| devices.len() > 1) else {
            return Ok(());
        };
        let error = format!(
            "with several devices, a pin needs 'dev DEV' or 'dev pf'; the devices are {}",
            selector::names(devices)
        );
        Err(usage!("{}", origin.label(&self.file, error)))
    }

    pub fn id_of(&self, selector: &Selector) -> Option<TargetId> {
        self.ids.get(selector).copied()
    }

    /// In the order of the targets.
    pub fn selectors(&self) -> impl Iterator<Item = &Selector> {
        self.targets.iter().map(|target| &target.selector)
    }

    pub fn targets_with(
        &self,
        ids: impl IntoIterator<Item = TargetId>,
    ) -> impl Iterator<Item = &Target> {
        ids.into_iter().filter_map(|id| self.targets.get(id))
    }

    /// The settings of these targets, in the order written.
    pub fn of(&self, targets: impl IntoIterator<Item = TargetId>) -> Vec<&Setting> {
        let mut settings: Vec<_> = self.targets_with(targets).flat_map(|it| &it.settings).collect();
        settings.sort_by_key(|setting| setting.rank);
        settings
    }

    /// What holds for a device that these `targets` mean. The later line wins.
    pub fn for_device(&self, targets: impl IntoIterator<Item = TargetId>) -> DeviceSettings {
        let (mut aging, mut pins) = (None, Vec::new());
        for &Setting { origin, change, .. } in self.of(targets).into_iter().rev() {
            match change {
                Change::Aging { seconds } => aging = aging.or(Some(Aging { seconds, origin })),
                Change::Pin { key, count } => pins.push(PinRequest { key, count, origin }),
            }
        }
        pins.sort_by_key(|pin| sending_order(&pin.key));
        pins.dedup_by_key(|pin| pin.key);
        DeviceSettings { aging, pins }
    }
}

/// Pools that are created in ascending size each get a place of their own.
fn sending_order(key: &PoolKey) -> impl Ord + use<> {
    (key.blocks, key.vendor_key, key.ats, Reverse(key.access_flags))
}

impl Target {
    pub fn has_pins(&self) -> bool {
        self.settings.iter().any(|setting| matches!(setting.change, Change::Pin { .. }))
    }
}
