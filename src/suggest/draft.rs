//! The settings for one device, or for all that a selector means, and their text.

use std::fmt;

use super::cap::Cap;
use super::ladder::Sizes;
use super::pin::Pin;
use super::reading::Reading;
use crate::output::json::{Json, Object};
use crate::pools::map::PoolMap;
use crate::rdma::key::PoolKey;
use crate::rdma::selector::Selector;
use crate::settings::comments;
use crate::text::{Inert, Size};

/// A total beyond this share of the device's limit on regions gets a warning.
const NEAR_LIMIT_PERCENT: u64 = 80;

#[derive(Clone)]
pub struct Draft {
    /// What the lines call it.
    pub id: Selector,
    /// The id is the device's name, which may change at the next boot.
    pub is_id_fleeting: bool,
    /// `None` if it is for no certain device.
    pub name: Option<Vec<u8>>,
    /// That of its device on this machine. `None` if it is for whatever `id` means.
    pub index: Option<u32>,
    /// Whether lines for `pf` are for it too. That is presumed of a device that is only named.
    pub is_pf: bool,
    pub map: PoolMap,
    pub region_limit: Option<u64>,
    /// In the order of their keys.
    pub pins: Vec<Pin>,
    /// A pin for each pool that the workload used, as the pool is. A tight cap gets these.
    pub peaks: Vec<Pin>,
    /// The notes of its pins already say how large their regions are.
    pub is_described: bool,
    /// What the comments take a block to be, in bytes.
    pub page_size: u64,
    pub comments: Vec<String>,
    /// Whether it takes the place of the device's old pins in a file.
    pub replaces: bool,
    /// `None` for the pins of `save`, which are written as they are.
    pub suggestion: Option<Suggestion>,
}

#[derive(Clone, Copy)]
pub struct Suggestion {
    pub policy: Policy,
    /// How many regions this run has counted. Old pins may be for others.
    pub regions: u64,
}

/// The options of `suggest`.
#[derive(Clone, Copy)]
pub struct Policy {
    pub sizes: Sizes,
    pub keeps_old_pins: bool,
    pub cap: Cap,
    pub headroom_percent: u64,
}

impl Draft {
    pub fn for_id(id: Selector) -> Self {
        Self {
            is_pf: !id.is_wildcard(),
            id,
            is_id_fleeting: false,
            name: None,
            index: None,
            map: PoolMap::default(),
            region_limit: None,
            pins: Vec::new(),
            peaks: Vec::new(),
            is_described: false,
            page_size: rustix::param::page_size() as u64,
            comments: Vec::new(),
            replaces: false,
            suggestion: None,
        }
    }

    pub fn for_device(reading: Reading) -> Self {
        let empty = Self::for_id(reading.id());
        Self {
            is_id_fleeting: reading.lasting_id.is_none(),
            is_pf: reading.device.is_pf(),
            name: Some(reading.device.name),
            index: Some(reading.device.index),
            region_limit: reading.snapshot.summary.region_limit(),
            map: PoolMap::new(reading.snapshot.pools),
            ..empty
        }
    }

    /// Its lines of a settings file.
    pub fn text(&self) -> String {
        let line = |Pin { key, count, .. }: &Pin| {
            format!("dev {} pinned {key} {count}  {}", self.id, self.note_for(key))
        };
        self.pins.iter().map(line).chain(self.remark_lines()).map(|line| line + "\n").collect()
    }

    pub fn pin(&self, key: &PoolKey) -> Option<&Pin> {
        self.pins.get(self.pins.binary_search_by_key(key, |pin| pin.key).ok()?)
    }

    /// The comment for the line of a pool.
    pub fn note_for(&self, key: &PoolKey) -> String {
        let size = format!("up to {}", Size(key.blocks.saturating_mul(self.page_size)));
        comments::note(&self.about(&match self.pin(key) {
            Some(pin) if self.is_described && pin.needed > 0 => pin.note.clone(),
            Some(pin) if pin.note.is_empty() => size,
            Some(pin) => format!("{size}; {}", pin.note),
            None => format!("{size}; an exception to an earlier line"),
        }))
    }

    pub fn remark_lines(&self) -> impl Iterator<Item = String> {
        self.remarks().into_iter().map(|remark| comments::remark(&self.id, &self.about(&remark)))
    }

    fn about(&self, text: &str) -> String {
        self.name.as_ref().map_or_else(|| text.into(), |name| format!("{}: {text}", Inert(name)))
    }

    pub fn results(&self) -> impl Iterator<Item = Object> {
        self.pins.iter().map(|pin| {
            Object::new()
                .with("ifname", self.name.as_deref())
                .with("dev", self.id.word())
                .with("key", Json::text(pin.key))
                .with("pinned", pin.count)
        })
    }

    /// Its comments, and a suggestion's totals.
    pub fn remarks(&self) -> Vec<String> {
        let totals = self.suggestion.into_iter().flat_map(|suggestion| self.totals(suggestion));
        let sizes = (!self.is_described && !self.pins.is_empty()).then(|| {
            format!(
                "sizes are for pages of {}; huge pages hold larger regions",
                Size(self.page_size)
            )
        });
        self.comments.iter().cloned().chain(totals).chain(sizes).collect()
    }

    fn totals(&self, Suggestion { policy, regions }: Suggestion) -> Vec<String> {
        if !self.replaces {
            return vec!["no pool that can be pinned has been used".to_string()];
        }
        let Cap { handles, bytes } = Cap::used_by(&self.pins);
        let mut totals = vec![format!(
            "total {handles} handles with about {} of tables; this run counted {regions} regions \
             and {}% headroom",
            Size(bytes),
            policy.headroom_percent
        )];
        if handles > regions {
            totals.push("a region's pool can differ at each boot, so it counts in several".into());
        }
        if let Some(limit) = self.region_limit
            && handles.saturating_mul(100) >= limit.saturating_mul(NEAR_LIMIT_PERCENT)
        {
            totals.push(format!(
                "warning: that is near or above the device's limit of {limit} regions, which idle \
                 handles count towards"
            ));
        }
        totals
    }
}

impl fmt::Display for Draft {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Inert(self.name.as_deref().unwrap_or(self.id.word())).fmt(f)
    }
}
