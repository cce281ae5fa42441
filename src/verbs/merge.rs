//! Which lines of a settings file the drafts of `suggest` and `save` take the place of.

use super::draft::Draft;
use super::{Context, advice};
use crate::cli::Options;
use crate::cli::script::Place;
use crate::error::Result;
use crate::host::Input;
use crate::pools::learn::{Pin, ladder};
use crate::pools::map::PoolMap;
use crate::rdma::device::Device;
use crate::rdma::key::PoolKey;
use crate::rdma::pool::Pool;
use crate::rdma::selector::Selector;
use crate::settings::bind::Binding;
use crate::settings::edit::Document;
use crate::settings::{LIMIT_MIB, Wish};
use crate::text::Inert;

/// What the drafts say of the devices that a line is for.
#[derive(Clone, Copy, Default)]
struct Audience {
    has_replaced: bool,
    has_kept: bool,
    /// One shows no pools, so a line for several devices need not stay for its sake.
    has_unused: bool,
}

impl Audience {
    fn add(&mut self, draft: Option<&Draft>) {
        match draft {
            Some(draft) if draft.replaces => self.has_replaced = true,
            Some(draft) if draft.map.pools().is_empty() => self.has_unused = true,
            _ => self.has_kept = true,
        }
    }

    fn is_replaced(self) -> bool {
        self.has_replaced && !self.has_kept
    }
}

/// Prints the file of `--output` with the drafts in it, and tells whether its pins have changed.
pub fn store(context: &mut Context, drafts: &mut [Draft], options: &Options) -> Result<bool> {
    let path = options.output.as_deref().unwrap_or_default();
    if drafts.iter().all(|draft| draft.pins.is_empty()) {
        let why = match drafts.first() {
            Some(Draft { advice: Some(_), .. }) => {
                "no pool has been used yet; run the workload first"
            }
            Some(_) => "no pool is pinned",
            None => "no device could be read",
        };
        return Err(failure!("{why}; {} is left as it was", Inert(path)));
    }
    let mut document = Document::default();
    if context.output.replaces_file() {
        document = Document::read(Input::open(context.host, path, LIMIT_MIB)?)?;
    }
    let settings = &document.settings;
    let devices = match context.identified_devices(&mut settings.selectors()) {
        // Lines for a fleet can be written on a machine without RDMA.
        Err(_) if drafts.iter().all(|draft| draft.index.is_none()) => Vec::new(),
        devices => devices?,
    };
    let binding = Binding::new(settings, devices);
    let owners = owners(drafts, &binding.devices);
    let audience = |selector: &Selector| {
        let mut audience = Audience::default();
        for position in selector.positions(&binding.devices) {
            audience.add(owners.get(position).and_then(|&owner| drafts.get(owner)));
        }
        if drafts.iter().any(|draft| draft.replaces && draft.id.as_bytes() == selector.0) {
            audience = Audience { has_replaced: true, ..Audience::default() };
        }
        audience
    };
    let audiences: Vec<Audience> = settings.selectors().map(audience).collect();
    let is_replaced = |target: usize| audiences.get(target).is_some_and(|it| it.is_replaced());
    let mut text = document.without(&is_replaced, &|selector| audience(selector).is_replaced());

    let (mut merge, mut new_lines) = (Merge { context, path, changed: false }, Vec::new());
    for (owner, draft) in drafts.iter_mut().enumerate().filter(|(_, draft)| draft.replaces) {
        let own = Vec::from_iter(settings.selectors().position(|it| it.0 == draft.id.as_bytes()));
        let mut lines = vec![settings.for_device(&own).wishes];
        let mut shared = Vec::new();
        for ((_, targets), _) in binding.iter().zip(&owners).filter(|(_, it)| **it == owner) {
            lines.push(settings.for_device(targets).wishes);
            let kept = Vec::from_iter(targets.iter().copied().filter(|&it| !is_replaced(it)));
            shared.append(&mut settings.for_device(&kept).wishes);
        }
        merge.take_in(draft, &lines);
        let mut targets = Vec::from_iter(0..settings.targets.len());
        targets.retain(|&target| {
            let is_name = settings.targets.get(target).is_some_and(|it| it.selector.is_name());
            is_name && !binding.is_bound(target) && !is_replaced(target)
        });
        merge.check_kept_pins(draft, &shared, &settings.for_device(&targets).wishes)?;
        draft.put(&mut new_lines);
    }
    let changed = merge.changed;
    for (target, audience) in settings.targets.iter().zip(&audiences) {
        if target.has_pins && audience.has_unused && audience.is_replaced() {
            context.say(&format_args!(
                "{}: the pins for '{}' are dropped, also for its devices that show no pools",
                Place { file: path, line: target.first_line },
                Inert(&target.selector.0)
            ));
        }
    }

    document.append(&mut text, &new_lines);
    if text.len() as u64 > LIMIT_MIB << 20 {
        return Err(failure!(
            "the result is over the limit of {LIMIT_MIB} MiB for a settings file; write a file \
             for each device"
        ));
    }
    context.output.buffer.append(&mut text);
    Ok(changed)
}

/// For each device, the position of its draft, or one past them all.
fn owners(drafts: &[Draft], devices: &[Device]) -> Vec<usize> {
    let mut owners = vec![drafts.len(); devices.len()];
    for (owner, draft) in drafts.iter().enumerate() {
        let positions = match draft.index {
            Some(index) => Vec::from_iter(devices.iter().position(|it| it.index == index)),
            None => draft.selector().positions(devices),
        };
        for position in positions {
            owners.get_mut(position).into_iter().for_each(|place| *place = owner);
        }
    }
    owners
}

struct Merge<'m, 'c> {
    context: &'m mut Context<'c>,
    path: &'m [u8],
    changed: bool,
}

impl Merge<'_, '_> {
    /// Weighs the draft against the pins that the file has for each of its devices.
    fn take_in(&mut self, draft: &mut Draft, lines: &[Vec<Wish>]) {
        let old = pools(&draft.map, &mut lines.iter().flatten().map(|it| (it.key, it.count)));
        if let Some(advice) = draft.advice.filter(|advice| advice.keeps_old_pins) {
            // Each boot would move some spares, so pins that have proved enough get no more.
            let is_enough = |map: &PoolMap| {
                let pinned = |pin: &Pin| map.find(&pin.key).map_or(0, |pool| pool.pinned);
                draft.pins.iter().all(|pin| pin.needed <= pinned(pin).into())
            };
            if is_enough(&old) && is_enough(&draft.map) {
                draft.pins.iter_mut().for_each(|pin| pin.count = pin.needed);
            }
            let pin =
                |it: &Pool| Pin::new(it.key, it.pinned.into(), 0, "from an earlier run".into());
            ladder::keep_higher(
                &mut draft.pins,
                old.pools().iter().map(pin).collect(),
                advice.sizes,
            );
        }
        let name = format!("{draft}");
        advice::settle(draft, &mut |cut| self.context.say(&format_args!("{name}: {cut}")));

        let new = pools_of(draft);
        let gone = old.pools().iter().filter(|pool| new.find(&pool.key).is_none());
        for Pool { key, .. } in new.pools().iter().chain(gone) {
            let [from, to] = [&old, &new].map(|map| map.find(key).map(|pool| pool.pinned));
            self.changed |= from != to;
            let [from, to] = [from, to].map(Option::unwrap_or_default);
            if from != to && draft.advice.is_some() {
                self.context.say(&format_args!("{name}: {key} goes from {from} to {to} handles"));
            }
        }
    }

    /// `shared` stay for other devices, and `unbound` have names that no device has now. Either
    /// may hold for this device, unless a new pin has the same key.
    fn check_kept_pins(&mut self, draft: &Draft, shared: &[Wish], unbound: &[Wish]) -> Result {
        let new = pools_of(draft);
        for (position, &Wish { key, count, line }) in shared.iter().chain(unbound).enumerate() {
            let place = Place { file: self.path, line };
            let is_upset = |pool: &Pool| pool.key.blocks != key.blocks || pool.pinned != count;
            let overlaps = new.would_shadow(&key) || new.reachable(&key).any(is_upset);
            match (position < shared.len(), overlaps) {
                _ if new.find(&key).is_some() => {}
                (true, true) => {
                    return Err(failure!(
                        "{place}: this line stays for other devices, but its key {key} overlaps a \
                         new pin of {draft}; give it the other devices alone, or remove it. The \
                         file is left as it was"
                    ));
                }
                (false, true) => self.context.say(&format_args!(
                    "{place}: warning: this line may name {draft} at boot, when devices have \
                     other names, and its key {key} overlaps a new pin"
                )),
                (true, false) if count > 0 && new.reachable(&key).next().is_none() => {
                    self.context.say(&format_args!(
                        "{place}: this line stays for other devices, and pins {key} on {draft} too"
                    ))
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn pools_of(draft: &Draft) -> PoolMap {
    pools(&draft.map, &mut draft.pins.iter().map(|pin| (pin.key, pin.count as u32)))
}

/// The pools that these pins stand for, each with its highest count.
fn pools(map: &PoolMap, pins: &mut dyn Iterator<Item = (PoolKey, u32)>) -> PoolMap {
    let mut pools = Vec::new();
    for (key, pinned) in pins {
        pools.push(Pool { pinned, ..Pool::empty(map.rewritten(&key)) });
    }
    pools.sort_unstable_by_key(|pool| (pool.key, !pool.pinned));
    pools.dedup_by_key(|pool| pool.key);
    map.with_pools(pools)
}
