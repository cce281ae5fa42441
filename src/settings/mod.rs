//! The settings file, and the line of `set`: parsing it, binding it to devices, and editing it.

pub mod bind;
pub mod cmdline;
pub mod edit;
pub mod parse;

use crate::cli::script::Place;
use crate::error::Result;
use crate::index::Index;
use crate::rdma::device::Device;
use crate::rdma::key::PoolKey;
use crate::rdma::selector::{self, Selector};
use crate::text::Inert;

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
    /// The positions of its settings in [`Settings::list`].
    pub settings: Vec<usize>,
}

#[derive(Debug)]
pub struct Settings {
    /// Each once, so that a long file looks its devices up once.
    pub targets: Vec<Target>,
    /// The position of each target, by its word.
    words: Index,
    /// In the order written.
    pub list: Vec<Setting>,
    /// The first line that pins without naming a device.
    pin_without_device: Option<u32>,
}

impl Default for Settings {
    #[inline(never)]
    fn default() -> Self {
        Self {
            targets: Vec::new(),
            words: Index::default(),
            list: Vec::new(),
            pin_without_device: None,
        }
    }
}

impl Settings {
    /// Gives the settings from `first` on, which are those of one line, their device.
    fn aim(&mut self, first: usize, line: u32, device: Option<Selector>) -> Result {
        let added = self.list.get_mut(first..).unwrap_or_default();
        let has_pins = added.iter().any(|setting| matches!(setting.change, Change::Pin { .. }));
        if has_pins && device.is_none() {
            self.pin_without_device.get_or_insert(line);
        }
        let selector = device.unwrap_or_else(Selector::all);
        let known = self.words.get(&selector.0).first().copied();
        let target = known.unwrap_or(self.targets.len());
        if target == MAX_TARGETS {
            return Err(usage!("the settings name more than {MAX_TARGETS} different devices"));
        }
        if known.is_none() {
            self.words.add(&selector.0, target);
            self.targets.push(Target {
                selector,
                first_line: line,
                has_pins,
                settings: Vec::new(),
            });
        }
        if let Some(known) = self.targets.get_mut(target) {
            known.has_pins |= has_pins;
            for (position, setting) in (first..).zip(added) {
                setting.target = target;
                known.settings.push(position);
            }
        }
        Ok(())
    }

    /// A pin may leave its device out only if there is no choice.
    pub fn check_devices(&self, file: &[u8], devices: &[Device]) -> Result {
        let Some(line) = self.pin_without_device.filter(|_| devices.len() > 1) else {
            return Ok(());
        };
        let error = usage!(
            "with several devices, a pin needs 'dev DEV' or 'dev pf'; the devices are {}",
            Inert(&selector::names(devices))
        );
        Err(if line == 0 { error } else { error.at(&Place { file, line }) })
    }

    pub fn selectors(&self) -> impl Iterator<Item = &Selector> {
        self.targets.iter().map(|target| &target.selector)
    }

    /// What holds for a device that these `targets` mean. The later line wins.
    pub fn for_device(&self, targets: &[usize]) -> DeviceSettings {
        let mut settings = DeviceSettings::default();
        let mut pins = Vec::new();
        for target in targets.iter().filter_map(|&it| self.targets.get(it)) {
            for &position in &target.settings {
                let Some(&Setting { line, ref change, .. }) = self.list.get(position) else {
                    continue;
                };
                match *change {
                    Change::Aging { .. }
                        if settings.aging.is_some_and(|later| later.line > line) => {}
                    Change::Aging { seconds } => settings.aging = Some(Aging { seconds, line }),
                    Change::Pin {
                        key: PoolKey { blocks, vendor_key, ats, access_flags, .. },
                        ..
                    } => {
                        // Pools created in ascending size each get a place of their own.
                        let rest = u64::from(ats) << 32 | u64::from(!access_flags);
                        pins.push([blocks, vendor_key, rest, !position as u64]);
                    }
                }
            }
        }
        pins.sort_unstable();
        for &[.., position] in &pins {
            if let Some(&Setting { line, change: Change::Pin { key, count }, .. }) =
                self.list.get(!position as usize)
                && settings.wishes.last().is_none_or(|last| last.key != key)
            {
                settings.wishes.push(Wish { key, count, line });
            }
        }
        settings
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
