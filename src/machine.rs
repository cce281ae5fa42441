//! The machine that a command reads: the running one, or one in a capture.

use crate::IS_FULL;
use crate::card::{CardState, CardThreads, Depth, read_card};
use crate::error::Result;
use crate::host::{Facts, Host};
use crate::netlink::Transport;
use crate::rdma::device::Device;
use crate::rdma::selector::{DeviceIndex, Selector};
use crate::rdma::{Kernel, sysfs};

pub struct Machine<'a> {
    pub kernel: Kernel<'a>,
    pub facts: &'a dyn Facts,
    /// Always the running one, for its clock and its files.
    pub host: &'a dyn Host,
    /// Time does not pass on it.
    pub is_replay: bool,
    cards: Cards,
}

/// What a caller needs to know of each device. Each includes the one before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Name,
    /// All that the kernel lists of it.
    Description,
    /// Its place in `/sys`.
    Location,
}

enum Cards {
    Live(CardThreads),
    /// Those of a capture. The devices with these indexes gave no answer.
    Captured {
        silent: Vec<u32>,
    },
}

impl<'a> Machine<'a> {
    pub fn live(transport: &'a mut dyn Transport, host: &'a dyn Host) -> Self {
        let cards = Cards::Live(CardThreads::default());
        Self { kernel: Kernel::new(transport), facts: host, host, is_replay: false, cards }
    }

    /// For a capture that is being made or read.
    pub fn captured(
        transport: &'a mut dyn Transport,
        facts: &'a dyn Facts,
        host: &'a dyn Host,
        silent: Vec<u32>,
    ) -> Self {
        Self {
            kernel: Kernel::new(transport),
            facts,
            host,
            is_replay: false,
            cards: Cards::Captured { silent },
        }
    }

    /// Asks firmware in such a way that a card which has stopped does not hold up the others.
    pub fn read_cards(&mut self, devices: &[Device], depth: Depth) -> Vec<CardState> {
        let mut answers = Vec::new().into_iter();
        if let (true, Cards::Live(threads)) = (IS_FULL, &mut self.cards) {
            let cards = Vec::from_iter(devices.iter().filter(|it| it.is_card()));
            answers = threads.read(self.host, &cards, depth).into_iter();
        }
        let read = |device: &Device| match &self.cards {
            Cards::Captured { silent } if silent.contains(&device.index) => CardState::silent(),
            _ => (device.is_card().then(|| answers.next()).flatten())
                .unwrap_or_else(|| read_card(&mut self.kernel, self.facts, device, depth)),
        };
        devices.iter().map(read).collect()
    }

    /// The indexes of those of `devices` whose firmware gives no answer. Any other request that
    /// waits for firmware comes after this. The small build has no threads to find out with.
    pub fn silent_cards<'d>(&mut self, devices: impl IntoIterator<Item = &'d Device>) -> Vec<u32> {
        let cards = Vec::from_iter(devices.into_iter().filter(|it| it.is_card()));
        match &mut self.cards {
            Cards::Captured { silent } => silent.clone(),
            Cards::Live(_) if !IS_FULL || cards.is_empty() => Vec::new(),
            Cards::Live(threads) => {
                let states = threads.read(self.host, &cards, Depth::FIRST_PORT);
                let silent = cards.iter().zip(states).filter(|(_, state)| state.is_silent);
                silent.map(|(device, _)| device.index).collect()
            }
        }
    }

    /// Every device, with all that it takes to tell which of them the `selectors` mean.
    pub fn all_devices(&mut self, selectors: &[&Selector], need: Need) -> Result<Vec<Device>> {
        let devices = self.kernel.devices(need != Need::Name)?;
        let is_plain =
            |it: &&Selector| it.is_all() || devices.iter().any(|device| device.name == it.word());
        Ok(match need != Need::Location && selectors.iter().all(is_plain) {
            true => devices,
            false => self.identify(devices, selectors),
        })
    }

    /// The devices that `selector` means. Only `all` may mean none.
    pub fn devices(&mut self, selector: &Selector, need: Need) -> Result<Vec<Device>> {
        let devices = self.all_devices(&[selector], need)?;
        if selector.is_all() { Ok(devices) } else { self.select(selector, &devices) }
    }

    /// The same for a change, which needs a device.
    pub fn devices_to_change(&mut self, selector: &Selector) -> Result<Vec<Device>> {
        let devices = self.all_devices(&[selector], Need::Location)?;
        self.select(selector, &devices)
    }

    /// Those of `devices` that are meant, of which there must be one.
    pub fn select(&mut self, selector: &Selector, devices: &[Device]) -> Result<Vec<Device>> {
        let meant = selector.select(devices);
        if meant.is_empty() {
            return Err(selector.unknown(devices, self.kernel.is_exclusive()));
        }
        Ok(meant.into_iter().cloned().collect())
    }

    pub fn identify(&mut self, mut devices: Vec<Device>, selectors: &[&Selector]) -> Vec<Device> {
        for device in &mut devices {
            device.location = sysfs::locate(&mut self.kernel, self.facts, device);
        }
        let lookup = DeviceIndex::new(&devices);
        let is_unknown =
            |it: &&Selector| it.is_name() && !it.is_wildcard() && lookup.select(it).is_empty();
        let names =
            Vec::from_iter(selectors.iter().copied().filter(is_unknown).map(Selector::word));
        self.find_interfaces(&mut devices, names);
        devices
    }

    /// Only firmware tells a port's interface for certain. So that a stopped card delays no
    /// search that is not about it, the devices that are likely to have the names are asked first.
    fn find_interfaces(&mut self, devices: &mut [Device], mut names: Vec<&[u8]>) {
        if let Some(interfaces) = names.first().and_then(|_| sysfs::interfaces(self.facts)) {
            names.retain(|name| interfaces.iter().any(|it| it == name));
        }
        if names.is_empty() {
            return;
        }
        let facts = self.facts;
        let (likely, others): (Vec<_>, Vec<_>) = devices.iter_mut().partition(|device| {
            !device.is_card()
                || sysfs::interfaces_of(facts, device).iter().any(|it| names.contains(&&it[..]))
        });
        for group in [likely, others] {
            let asked = Vec::from_iter(group.iter().map(|it| Device::clone(it)));
            for (device, card) in group.into_iter().zip(self.read_cards(&asked, Depth::PORTS)) {
                (device.interfaces, device.is_silent) = (card.interfaces(), card.is_silent);
                names.retain(|name| !device.interfaces.iter().any(|it| it == name));
            }
            if names.is_empty() {
                return;
            }
        }
    }
}
