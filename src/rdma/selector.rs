//! Which devices a `DEV` word means.

use super::device::{Device, Guid, PciAddress};
use crate::error::{Error, Result};
use crate::host::Facts;
use crate::text::{Inert, add_to_list};

/// A name, `all`, a glob, a PCI address or a node GUID.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selector(pub Vec<u8>);

impl Selector {
    pub fn all() -> Self {
        Self(b"all".to_vec())
    }

    pub fn is_all(&self) -> bool {
        self.0 == b"all"
    }

    /// Whether it stands for whatever devices fit, and not for a certain one.
    pub fn is_wildcard(&self) -> bool {
        self.is_all() || self.0.iter().any(|byte| matches!(byte, b'*' | b'?' | b'['))
    }

    /// The positions of those of `devices` that are meant.
    pub fn positions(&self, devices: &[Device], facts: &dyn Facts) -> Vec<usize> {
        let word = self.0.as_slice();
        // A device's own name is never read as a pattern or an address.
        let is_name = devices.iter().any(|device| device.name == word);
        let (address, guid) = (PciAddress::parse(word), Guid::parse(word));
        let is_meant = |device: &Device| match address {
            _ if self.is_all() => true,
            _ if is_name => device.name == word,
            Some(_) => device.pci_address(facts) == address,
            None => guid == Some(device.guid) || glob(word, &device.name),
        };
        (0..).zip(devices).filter(|(_, device)| is_meant(device)).map(|(at, _)| at).collect()
    }

    /// Those of `devices` that are meant. Only `all` may mean none.
    pub fn select(&self, devices: Vec<Device>, facts: &dyn Facts) -> Result<Vec<Device>> {
        if self.is_all() {
            return Ok(devices);
        }
        match self.positions(&devices, facts).as_slice() {
            [] => Err(self.unknown(&devices)),
            meant => Ok(meant.iter().filter_map(|&at| devices.get(at).cloned()).collect()),
        }
    }

    /// The error for meaning none of `devices`.
    pub fn unknown(&self, devices: &[Device]) -> Error {
        let word = Inert(&self.0);
        if devices.is_empty() {
            let error = failure!("{NO_DEVICES}");
            return if self.is_all() { error } else { error.at(&word) };
        }
        let hint = if PciAddress::parse(&self.0).is_some() {
            " (PCI addresses are read from /sys)"
        } else {
            ""
        };
        failure!("unknown device '{word}'{hint}; the devices are {}", Inert(&names(devices)))
    }
}

pub const NO_DEVICES: &str = "there are no RDMA devices: load the card's driver";

pub fn names(devices: &[Device]) -> Vec<u8> {
    let mut names = Vec::new();
    for device in devices {
        add_to_list(&mut names, &device.name);
    }
    names
}

/// The shell's `*`, `?` and `[...]`. Only the last `*` is ever retried, so the time is bounded.
fn glob(mut pattern: &[u8], mut name: &[u8]) -> bool {
    let mut retry = None;
    loop {
        if let [b'*', rest @ ..] = pattern {
            pattern = rest;
            retry = Some((pattern, name));
        } else if let [byte, name_rest @ ..] = name
            && let Some(pattern_rest) = match_byte(pattern, *byte)
        {
            (pattern, name) = (pattern_rest, name_rest);
        } else if pattern.is_empty() && name.is_empty() {
            return true;
        } else if let Some((after_star, [_, rest @ ..])) = retry {
            (pattern, name) = (after_star, rest);
            retry = Some((pattern, name));
        } else {
            return false;
        }
    }
}

/// The rest of `pattern`, if its first element matches `byte`.
fn match_byte(pattern: &[u8], byte: u8) -> Option<&[u8]> {
    let (negated, mut class) = match pattern {
        [b'[', b'!' | b'^', class @ ..] => (true, class),
        [b'[', class @ ..] => (false, class),
        [first, rest @ ..] => return (*first == b'?' || *first == byte).then_some(rest),
        [] => return None,
    };
    let mut found = false;
    loop {
        let (low, high, rest) = match class {
            [] => return None,
            [b']', rest @ ..] => return (found != negated).then_some(rest),
            [low, b'-', high, rest @ ..] if *high != b']' => (*low, *high, rest),
            [only, rest @ ..] => (*only, *only, rest),
        };
        found |= (low..=high).contains(&byte);
        class = rest;
    }
}
