//! Which devices a `DEV` word means.

use std::fmt;

use super::address::{Function, Guid};
use super::device::Device;
use super::glob;
use crate::error::Error;
use crate::text::Inert;

/// A message names no more devices than this.
const MAX_NAMES: usize = 16;

/// A name, `all`, `pf`, a glob, a function's address, a parent's name in sysfs, a node GUID,
/// or the name of a network interface.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Selector {
    word: Vec<u8>,
    /// As for `rdma`, the word is a device's name, whatever it looks like.
    is_only_a_name: bool,
}

/// How a word names its devices.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Notation {
    Address,
    Guid,
    Wildcard,
    Name,
}

impl Selector {
    pub fn new(word: &[u8]) -> Self {
        Self { word: word.to_vec(), is_only_a_name: false }
    }

    /// In a settings file, `all` and `pf` may be in any case.
    pub fn in_settings(word: &[u8]) -> Self {
        let lower = word.to_ascii_lowercase();
        Self::new(if lower == b"all" || lower == b"pf" { &lower } else { word })
    }

    pub fn only_a_name(word: &[u8]) -> Self {
        Self { word: word.to_vec(), is_only_a_name: true }
    }

    /// Another word, which is read in the same way.
    pub fn with_word(&self, word: &[u8]) -> Self {
        Self { word: word.to_vec(), ..*self }
    }

    fn kind(&self) -> SelectorKind<'_> {
        if self.is_only_a_name {
            SelectorKind::Name(&self.word)
        } else {
            SelectorKind::of(&self.word)
        }
    }

    /// The device of this name. Where the name would be read as `all` or as an option, it is a
    /// pattern that fits nothing else.
    pub fn exactly(name: &[u8]) -> Self {
        if name != b"all" && !name.starts_with(b"-") {
            return Self::new(name);
        }
        let literal =
            |(position, &byte): (usize, &u8)| match position == 0 || b"*?[".contains(&byte) {
                true => vec![b'[', byte, b']'],
                false => vec![byte],
            };
        Self::new(&Vec::from_iter(name.iter().enumerate().flat_map(literal)))
    }

    pub fn all() -> Self {
        Self::new(b"all")
    }

    pub fn word(&self) -> &[u8] {
        &self.word
    }

    pub fn notation(&self) -> Notation {
        match self.kind() {
            SelectorKind::Function(_) => Notation::Address,
            SelectorKind::Guid(_) => Notation::Guid,
            SelectorKind::Wildcard => Notation::Wildcard,
            SelectorKind::Name(_) => Notation::Name,
        }
    }

    pub fn is_all(&self) -> bool {
        !self.is_only_a_name && self.word == b"all"
    }

    pub fn is_pf(&self) -> bool {
        !self.is_only_a_name && self.word == b"pf"
    }

    /// Whether it stands for whatever devices fit, and not for a certain one.
    pub fn is_wildcard(&self) -> bool {
        self.kind() == SelectorKind::Wildcard
    }

    /// Whether it goes by names, which change during a boot.
    pub fn is_name(&self) -> bool {
        let is_address = matches!(self.kind(), SelectorKind::Function(_) | SelectorKind::Guid(_));
        !(is_address || self.is_all() || self.is_pf())
    }

    /// Whether it is a pattern for this name, or the name itself.
    pub fn fits_name(&self, name: &[u8]) -> bool {
        glob::matches(&self.word, name)
    }

    /// Those of `devices` that are meant.
    pub fn select<'d>(
        &self,
        devices: impl IntoIterator<Item = &'d Device> + Clone,
    ) -> Vec<&'d Device> {
        if self.is_all() {
            return devices.into_iter().collect();
        }
        // A device's own name is never read as a pattern or an address. Renames in the middle
        // of a listing can show a name twice, and then it means the device that had it first.
        if let Some(named) = devices.clone().into_iter().find(|device| device.name == self.word) {
            return vec![named];
        }
        if self.is_only_a_name {
            return Vec::new();
        }
        let kind = self.kind();
        devices.into_iter().filter(|device| self.describes(&kind, device)).collect()
    }

    fn describes(&self, kind: &SelectorKind, device: &Device) -> bool {
        let function = device.location.function;
        match kind {
            SelectorKind::Function(meant) => function.map(Function::as_written) == Some(*meant),
            SelectorKind::Guid(guid) if *guid == device.guid => true,
            _ if self.is_pf() => device.is_pf(),
            _ => {
                aliases(device).any(|it| *it == self.word)
                    || glob::matches(&self.word, &device.name)
            }
        }
    }

    /// The error for meaning none of `devices`.
    pub fn unknown(&self, devices: &[Device], is_exclusive: bool) -> Error {
        let word = Inert(&self.word);
        let namespaces = "RDMA is in exclusive mode, so each device is seen only in the network \
                          namespace that holds it";
        if devices.is_empty() {
            let error = match is_exclusive {
                true => failure!("there are no RDMA devices here: {namespaces}"),
                false => failure!("there are no RDMA devices: load the card's driver"),
            };
            return if self.is_all() { error } else { error.at(&word) };
        }
        let needs_sys = self.is_pf() || matches!(self.kind(), SelectorKind::Function(_));
        let hint = if needs_sys { " (PCI addresses are read from /sys)" } else { "" };
        let error = failure!("unknown device '{word}'{hint}; the devices are {}", names(devices));
        match devices.iter().find(|device| device.is_silent) {
            Some(card) => {
                failure!("{error}. {card} does not answer, so its interfaces are unknown")
            }
            None if is_exclusive => failure!("{error}. {namespaces}"),
            None => error,
        }
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Inert(&self.word).fmt(f)
    }
}

/// The device's other names: its parent's, and those of its interfaces.
fn aliases(device: &Device) -> impl Iterator<Item = &Vec<u8>> {
    device.location.parent.iter().chain(&device.interfaces)
}

/// One form for all spellings of an address or a GUID, and one for all wildcards.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum SelectorKind<'a> {
    Function(Function),
    Guid(Guid),
    Wildcard,
    Name(&'a [u8]),
}

impl<'a> SelectorKind<'a> {
    fn of(word: &'a [u8]) -> Self {
        if let Some(function) = Function::parse(word) {
            Self::Function(function)
        } else if let Some(guid) = Guid::parse(word) {
            Self::Guid(guid)
        } else if word == b"all" || word == b"pf" || word.iter().any(|byte| b"*?[".contains(byte)) {
            Self::Wildcard
        } else {
            Self::Name(word)
        }
    }
}

/// For looking up many selectors, each in a time that depends only on the devices that it means.
pub struct DeviceIndex<'a> {
    /// Each device, under the kind of every word that may mean it, in the order of the kinds.
    candidates: Vec<(SelectorKind<'a>, &'a Device)>,
}

impl<'a> DeviceIndex<'a> {
    pub fn new(devices: &'a [Device]) -> Self {
        let mut candidates = Vec::new();
        for device in devices {
            let mut kinds = vec![SelectorKind::Wildcard, SelectorKind::Guid(device.guid)];
            kinds.extend(aliases(device).chain([&device.name]).map(|name| SelectorKind::of(name)));
            kinds
                .extend(device.location.function.map(|it| SelectorKind::Function(it.as_written())));
            candidates.extend(kinds.into_iter().map(|kind| (kind, device)));
        }
        candidates.sort_by(|a, b| a.0.cmp(&b.0));
        candidates.dedup_by(|a, b| a.0 == b.0 && a.1.index == b.1.index);
        Self { candidates }
    }

    /// As [`Selector::select`].
    pub fn select(&self, selector: &Selector) -> Vec<&'a Device> {
        let kind = SelectorKind::of(&selector.word);
        let from = self.candidates.iter().skip(self.candidates.partition_point(|it| it.0 < kind));
        selector.select(from.take_while(|it| it.0 == kind).map(|it| it.1))
    }
}

/// The names of `devices`, for a message.
pub fn names(devices: &[Device]) -> String {
    let names = Vec::from_iter(devices.iter().take(MAX_NAMES).map(Device::to_string)).join(", ");
    match devices.len().saturating_sub(MAX_NAMES) {
        0 => names,
        more => format!("{names} and {more} more"),
    }
}
