//! The settings for one device, or for all that a selector means, and their text.

use std::fmt;

use super::cap::Cap;
use super::ladder::{self, Sizes};
use super::pin::Pin;
use super::reading::Reading;
use crate::output::json::{Json, Object};
use crate::pools::map::PoolMap;
use crate::rdma::selector::Selector;
use crate::settings::edit::COMMENT;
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
    pub map: PoolMap,
    pub region_limit: Option<u64>,
    /// In the order of their keys.
    pub pins: Vec<Pin>,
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
            id,
            is_id_fleeting: false,
            name: None,
            index: None,
            map: PoolMap::default(),
            region_limit: None,
            pins: Vec::new(),
            comments: Vec::new(),
            replaces: false,
            suggestion: None,
        }
    }

    pub fn for_device(reading: Reading) -> Self {
        let empty = Self::for_id(reading.id());
        Self {
            is_id_fleeting: reading.lasting_id.is_none(),
            name: Some(reading.device.name),
            index: Some(reading.device.index),
            region_limit: reading.snapshot.summary.region_limit(),
            map: PoolMap::new(reading.snapshot.pools),
            ..empty
        }
    }

    /// Holds a suggestion's pins to their cap, and adds the guards. This comes last, after the old
    /// pins of a file have been taken in. Also gives the comments on what the cap has left out.
    pub fn finished(mut self) -> (Self, Vec<String>) {
        let Some(Suggestion { policy: Policy { sizes, mut cap, .. }, .. }) = self.suggestion else {
            return (self, Vec::new());
        };
        let limit = self.region_limit.unwrap_or(u64::MAX);
        for pin in &mut self.pins {
            pin.count = pin.count.min(limit).min(u32::MAX.into());
        }
        if sizes == Sizes::Frugal {
            // `apply` would refuse them all.
            cap.handles = cap.handles.min(limit);
        }
        let mut pins = cap.trim(self.pins.clone());
        let cuts = pins.iter().zip(&self.pins).filter(|(pin, uncapped)| pin.count < uncapped.count);
        let cuts = Vec::from_iter(cuts.map(|(Pin { key, count, .. }, uncapped)| {
            format!("left out {} handles of {key} to stay under the cap", uncapped.count - count)
        }));
        pins.retain(|pin| pin.count > 0);
        self.pins = if sizes == Sizes::Frugal { ladder::with_guards(pins) } else { pins };
        self.comments.extend(cuts.clone());
        (self, cuts)
    }

    /// Its lines of a settings file.
    pub fn text(&self) -> String {
        let id = &self.id;
        let about = |remark: &str| match &self.name {
            Some(name) if remark.is_empty() => Inert(name).to_string(),
            Some(name) => format!("{}: {remark}", Inert(name)),
            None => remark.to_string(),
        };
        let line = |Pin { key, count, note, .. }: &Pin| {
            format!("dev {id} pinned {key} {count}  # {}\n", about(note))
        };
        let comment = |remark: String| format!("{COMMENT}{id}: {}\n", about(&remark));
        self.pins.iter().map(line).chain(self.remarks().into_iter().map(comment)).collect()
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
        self.comments.iter().cloned().chain(totals).collect()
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
