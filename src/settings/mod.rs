//! The settings file, and the line of `set`: parsing it, binding it to devices, and editing it.

pub mod bind;
pub mod edit;
pub mod parse;

use crate::error::Result;
use crate::rdma::key::PoolKey;
use crate::rdma::selector::Selector;

pub const DEFAULT_FILE: &str = "/etc/rdma/frmr.conf";
pub const LIMIT_MIB: u64 = 1;
const MAX_TARGETS: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Aging { seconds: u32 },
    Pin { key: PoolKey, count: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setting {
    /// 0 on the command line.
    pub line: u32,
    /// A position in [`Settings::targets`].
    pub target: usize,
    pub change: Change,
    /// The position of its keyword among the words of its line.
    pub word: usize,
}

/// The devices that some lines are for.
#[derive(Debug)]
pub struct Target {
    pub selector: Selector,
    pub first_line: u32,
    pub has_pins: bool,
}

#[derive(Debug, Default)]
pub struct Settings {
    /// Each once, so that a long file looks its devices up once.
    pub targets: Vec<Target>,
    /// In the order written.
    pub list: Vec<Setting>,
    /// The first line that pins without naming a device.
    pub pin_without_device: Option<u32>,
}

impl Settings {
    pub fn add(
        &mut self,
        line: u32,
        device: Option<&Selector>,
        change: Change,
        word: usize,
    ) -> Result {
        let is_pin = matches!(change, Change::Pin { .. });
        if is_pin && device.is_none() {
            self.pin_without_device.get_or_insert(line);
        }
        let selector = device.cloned().unwrap_or_else(Selector::all);
        let known = self.targets.iter().rposition(|target| target.selector == selector);
        let target = known.unwrap_or(self.targets.len());
        match self.targets.get_mut(target) {
            Some(known) => known.has_pins |= is_pin,
            None if target == MAX_TARGETS => {
                return Err(usage!("more than {MAX_TARGETS} different devices"));
            }
            None => self.targets.push(Target { selector, first_line: line, has_pins: is_pin }),
        }
        self.list.try_reserve(1).map_err(|_| fatal!("out of memory"))?;
        self.list.push(Setting { line, target, change, word });
        Ok(())
    }

    pub fn selectors(&self) -> impl Iterator<Item = &Selector> {
        self.targets.iter().map(|target| &target.selector)
    }

    /// What holds for a device that these `targets` mean, in ascending order. The later line wins.
    pub fn for_device(&self, targets: &[usize]) -> DeviceSettings {
        let mut aging = None;
        let mut wishes = Vec::new();
        for (position, &Setting { line, target, change, .. }) in self.list.iter().enumerate() {
            match change {
                _ if targets.binary_search(&target).is_err() => {}
                Change::Aging { seconds } => aging = Some(Aging { seconds, line }),
                Change::Pin { key, count } => wishes.push((Wish { key, count, line }, position)),
            }
        }
        // Pools created in ascending size each get a place of their own.
        wishes.sort_unstable_by_key(|(Wish { key, .. }, position)| {
            [
                key.blocks,
                key.vendor_key,
                key.ats.into(),
                (!key.access_flags).into(),
                !*position as u64,
            ]
        });
        wishes.dedup_by_key(|(wish, _)| wish.key);
        DeviceSettings { aging, wishes: wishes.iter().map(|&(wish, _)| wish).collect() }
    }
}

#[derive(Default)]
pub struct DeviceSettings {
    pub aging: Option<Aging>,
    /// In the order to send them.
    pub wishes: Vec<Wish>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Aging {
    pub seconds: u32,
    pub line: u32,
}

/// A pin that is asked of one device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wish {
    pub key: PoolKey,
    pub count: u32,
    /// 0 on the command line, and for a pool that is pruned.
    pub line: u32,
}
