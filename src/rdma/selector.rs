//! Which devices a `DEV` word means.

use super::Kernel;
use super::device::{Device, Guid};
use super::identity::{Function, Seat};
use crate::error::{Error, Result};
use crate::gather::Gather;
use crate::host::Facts;
use crate::index::Index;
use crate::text::{Inert, add_to_list, parts, put};

/// A message names no more devices than this.
const MAX_NAMES: usize = 16;

/// A name, `all`, `pf`, a glob, a function's address, a parent's name in sysfs, a node GUID,
/// or the name of a network interface.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selector(pub Vec<u8>);

impl Selector {
    pub fn all() -> Self {
        Self(b"all".to_vec())
    }

    #[inline(never)]
    pub fn is_all(&self) -> bool {
        self.0 == b"all"
    }

    #[inline(never)]
    pub fn is_pf(&self) -> bool {
        self.0 == b"pf"
    }

    /// Whether it stands for whatever devices fit, and not for a certain one.
    pub fn is_wildcard(&self) -> bool {
        is_wildcard(&self.0)
    }

    /// Whether it goes by devices' names, which change during a boot.
    pub fn is_name(&self) -> bool {
        let is_address = Function::parse(&self.0).is_some() || Guid::parse(&self.0).is_some();
        !(is_address || self.is_all() || self.is_pf())
    }

    /// The positions of those of `devices` that are meant.
    pub fn positions(&self, devices: &[Device]) -> Vec<usize> {
        positions(&self.0, devices, &(0..devices.len()).gather())
    }

    /// Lists the devices, with all that it takes to tell which are meant.
    pub fn list(
        &self,
        kernel: &mut Kernel,
        facts: &dyn Facts,
        is_described: bool,
    ) -> Result<Vec<Device>> {
        let mut devices = kernel.list_devices(is_described)?;
        if !self.is_all() && devices.iter().all(|device| *device.name != self.0) {
            identify(kernel, facts, &mut devices, &mut [self].into_iter());
        }
        Ok(devices)
    }

    /// Those of `devices` that are meant.
    pub fn select(&self, devices: &[Device]) -> Vec<Device> {
        let mut meant = Vec::new();
        for &position in &self.positions(devices) {
            if let Some(device) = devices.get(position) {
                meant.push(device.clone());
            }
        }
        meant
    }

    /// The error for meaning none of `devices`.
    pub fn unknown(&self, devices: &[Device], is_exclusive: bool) -> Error {
        let word = Inert(&self.0);
        let namespaces = "RDMA is in exclusive mode, so each device is seen only in the network \
                          namespace that holds it";
        if devices.is_empty() {
            let error = match is_exclusive {
                true => failure!("there are no RDMA devices here: {namespaces}"),
                false => failure!("there are no RDMA devices: load the card's driver"),
            };
            return if self.is_all() { error } else { error.at(&word) };
        }
        let needs_sys = self.is_pf() || Function::parse(&self.0).is_some();
        let hint = if needs_sys { " (PCI addresses are read from /sys)" } else { "" };
        let error =
            failure!("unknown device '{word}'{hint}; the devices are {}", Inert(&names(devices)));
        if is_exclusive { failure!("{error}. {namespaces}") } else { error }
    }
}

fn is_wildcard(word: &[u8]) -> bool {
    word == b"all" || word == b"pf" || word.iter().any(|byte| matches!(byte, b'*' | b'?' | b'['))
}

/// Those of the `candidates`, which are positions in `devices`, that `word` means.
fn positions(word: &[u8], devices: &[Device], candidates: &[usize]) -> Vec<usize> {
    let (function, guid) = (Function::parse(word), Guid::parse(word));
    let mut meant = Vec::new();
    for &position in candidates {
        let Some(device) = devices.get(position) else { break };
        let is_meant = match &function {
            _ if word == b"all" => true,
            // A device's own name is never read as a pattern or an address. Renames in the middle
            // of a listing can show a name twice, and then it means the device that had it first.
            _ if *device.name == *word => {
                meant.clear();
                meant.push(position);
                break;
            }
            _ if word == b"pf" => {
                matches!(device.seat.function, Some(Function::Physical(_))) && !device.is_sub_device
            }
            Some(_) => device.seat.function.map(Function::as_written) == function,
            None => {
                let is_alias = device.seat.parent == word
                    || parts(&device.interfaces, b'/').any(|alias| alias == word);
                guid == Some(device.guid)
                    || is_alias && !word.is_empty()
                    || glob(word, &device.name)
            }
        };
        if is_meant {
            meant.push(position);
        }
    }
    meant
}

/// For looking up many selectors, each in a time that depends only on the devices that it means.
pub struct Directory<'a> {
    pub devices: &'a [Device],
    /// Each device, under the [`heading`] of every word that may mean it.
    index: Index,
}

impl<'a> Directory<'a> {
    pub fn new(devices: &'a [Device]) -> Self {
        let mut index = Index::default();
        for (position, device) in devices.iter().enumerate() {
            let mut aliases = Vec::new();
            put!(&mut aliases, "all/{}/", device.guid);
            aliases.extend_from_slice(&device.interfaces);
            if let Some(function) = &device.seat.function {
                put!(&mut aliases, "{function}");
            }
            let mut add = |word: &[u8]| index.add(&heading(word), position);
            add(&device.name);
            add(&device.seat.parent);
            parts(&aliases, b'/').for_each(add);
        }
        Self { devices, index }
    }

    /// As [`Selector::positions`].
    #[inline(never)]
    pub fn positions(&self, word: &[u8]) -> Vec<usize> {
        positions(word, self.devices, self.index.get(&heading(word)))
    }
}

/// One spelling for each address and GUID, and one for all wildcards.
fn heading(word: &[u8]) -> Vec<u8> {
    let mut heading = Vec::new();
    if let Some(function) = &Function::parse(word) {
        put!(&mut heading, "{function}");
    } else if let Some(guid) = &Guid::parse(word) {
        put!(&mut heading, "{guid}");
    } else if !is_wildcard(word) {
        heading.extend_from_slice(word);
    }
    heading
}

/// Fills in all else that `selectors` may call the devices.
pub fn identify(
    kernel: &mut Kernel,
    facts: &dyn Facts,
    devices: &mut [Device],
    mut selectors: &mut dyn Iterator<Item = &Selector>,
) {
    for device in devices.iter_mut() {
        Seat::find(kernel, facts, device);
    }
    // Each port costs a firmware command, so interfaces are the last resort.
    let directory = Directory::new(devices);
    let is_unknown =
        |it: &Selector| it.is_name() && !it.is_wildcard() && directory.positions(&it.0).is_empty();
    if Iterator::any(&mut selectors, is_unknown) {
        for device in devices {
            for port in kernel.ports(device) {
                device.interfaces.extend_from_slice(&port.interface);
                device.interfaces.push(b'/');
            }
        }
    }
}

pub fn names(devices: &[Device]) -> Vec<u8> {
    let mut names = Vec::new();
    for device in devices.iter().take(MAX_NAMES) {
        add_to_list(&mut names, &device.name);
    }
    if devices.len() > MAX_NAMES {
        put!(&mut names, " and {} more", devices.len() - MAX_NAMES);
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
