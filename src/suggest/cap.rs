//! Cuts pins down to a number of handles and an amount of memory.

use super::pin::{Pin, sort};

#[derive(Clone, Copy)]
pub struct Cap {
    pub handles: u64,
    /// Of the handles' tables.
    pub bytes: u64,
}

/// How many handles a pin has once a certain part of it is met.
type Tier = fn(&Pin) -> u64;

/// What this run needed comes first, then what earlier runs pinned, and last the spares.
const TIERS: [Tier; 3] = [|pin| pin.needed, |pin| pin.needed.max(pin.earlier), |pin| pin.count];

impl Cap {
    pub fn used_by(pins: &[Pin]) -> Self {
        Self::cost(pins.iter().map(|pin| (pin, pin.count)))
    }

    fn cost<'a>(counts: impl Iterator<Item = (&'a Pin, u64)>) -> Self {
        counts.fold(Self { handles: 0, bytes: 0 }, |cost, (pin, count)| Self {
            handles: cost.handles.saturating_add(count),
            bytes: cost.bytes.saturating_add(pin.key.table_bytes().saturating_mul(count)),
        })
    }

    /// Whether it has room for the pins up to this tier.
    pub fn allows(self, pins: &[Pin], tier: Tier) -> bool {
        let needs = Self::cost(pins.iter().map(|pin| (pin, tier(pin))));
        needs.handles <= self.handles && needs.bytes <= self.bytes
    }

    /// Where handles are short, each pool gets the same share of what it lacks. Where memory is,
    /// the small tables come first, since they warm the most regions for it.
    pub fn trim(self, pins: Vec<Pin>) -> Vec<Pin> {
        let mut grants = Grants::new(pins, self, |pin| pin.floor);
        for tier in TIERS {
            grants.share_out(tier);
            grants.fill_cheapest(tier);
        }
        grants.into_pins()
    }

    /// What is needed stays, even above the cap. Of the spares, the largest go first.
    pub fn trim_spares(self, pins: Vec<Pin>) -> Vec<Pin> {
        let mut grants = Grants::new(pins, self, |pin| pin.needed);
        grants.fill_cheapest(|pin| pin.count);
        grants.into_pins()
    }

    fn less(self, used: Self) -> Self {
        Self {
            handles: self.handles.saturating_sub(used.handles),
            bytes: self.bytes.saturating_sub(used.bytes),
        }
    }
}

struct Grants {
    /// With the smallest tables first.
    grants: Vec<Grant>,
    room: Cap,
}

struct Grant {
    pin: Pin,
    handles: u64,
}

impl Grant {
    fn lack(&self, tier: Tier) -> u64 {
        tier(&self.pin).min(self.pin.count).saturating_sub(self.handles)
    }
}

impl Grants {
    fn new(mut pins: Vec<Pin>, cap: Cap, granted: Tier) -> Self {
        pins.sort_by_key(|pin| (pin.key.table_bytes(), pin.key));
        let room = cap.less(Cap::cost(pins.iter().map(|pin| (pin, granted(pin)))));
        let grants = pins.into_iter().map(|pin| Grant { handles: granted(&pin), pin }).collect();
        Self { grants, room }
    }

    /// Divides the handles that are left, if the memory allows that.
    fn share_out(&mut self, tier: Tier) {
        let lack: u128 = self.grants.iter().map(|grant| u128::from(grant.lack(tier))).sum();
        let room = u128::from(self.room.handles);
        if lack <= room {
            return;
        }
        let share = |grant: &Grant| (u128::from(grant.lack(tier)) * room / lack) as u64;
        let cost = Cap::cost(self.grants.iter().map(|grant| (&grant.pin, share(grant))));
        if cost.bytes <= self.room.bytes {
            self.grants.iter_mut().for_each(|grant| grant.handles += share(grant));
            self.room = self.room.less(cost);
        }
    }

    fn fill_cheapest(&mut self, tier: Tier) {
        for grant in &mut self.grants {
            let affordable = self.room.bytes.checked_div(grant.pin.key.table_bytes());
            let more = grant.lack(tier).min(self.room.handles).min(affordable.unwrap_or(u64::MAX));
            grant.handles += more;
            self.room = self.room.less(Cap::cost([(&grant.pin, more)].into_iter()));
        }
    }

    /// In the order of their keys.
    fn into_pins(self) -> Vec<Pin> {
        let cut =
            |Grant { pin, handles }| Pin { count: handles, needed: pin.needed.min(handles), ..pin };
        let mut pins = Vec::from_iter(self.grants.into_iter().map(cut));
        sort(&mut pins);
        pins
    }
}
