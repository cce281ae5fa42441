//! Puts the drafts of `suggest` and `save` into a settings file.

use super::advice::Advice;
use super::draft::Draft;
use super::old_pins::{DraftsPins, OldPins};
use super::{Context, advice};
use crate::cli::Options;
use crate::cli::script::Place;
use crate::error::Result;
use crate::host::Input;
use crate::pools::learn::{self, Pin, ladder};
use crate::pools::map::PoolMap;
use crate::rdma::key::PoolKey;
use crate::rdma::pool::{self, Pool};
use crate::settings::edit::Document;
use crate::settings::{LIMIT_MIB, Wish};
use crate::text::Inert;

/// Prints the file of `--output` with the drafts in it, and sets `changed` if its pins have.
pub fn store(
    context: &mut Context,
    drafts: &mut [Draft],
    options: &Options,
    changed: &mut bool,
) -> Result {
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
        document.read(Input::open(context.host, path, LIMIT_MIB)?)?;
    }
    let devices = match context.identified_devices(&mut document.settings.selectors()) {
        Ok(devices) => devices,
        // Lines for a fleet can be written on a machine without RDMA.
        Err(_) if drafts.iter().all(|draft| draft.index.is_none()) => Vec::new(),
        Err(error) => return Err(error),
    };
    let (mut text, mut new_lines, mut old) = (Vec::new(), Vec::new(), OldPins::default());
    old.sort_out(&document, drafts, &devices, &mut text);

    let mut merge = Merge { context, path, changed };
    for (draft, DraftsPins { all, shared }) in drafts.iter_mut().zip(&old.of_drafts) {
        if draft.replaces {
            let new = merge.take_in(draft, all);
            merge.check_kept_pins(draft, &new, shared, true)?;
            merge.check_kept_pins(draft, &new, &old.unbound, false)?;
            draft.put(&mut new_lines);
        }
    }
    for target in old.dropped.iter().filter_map(|&it| document.settings.targets.get(it)) {
        context.say(&format_args!(
            "{}: the pins for '{}' are dropped, so its unused devices now have none",
            Place { file: path, line: target.first_line },
            Inert(&target.selector.0)
        ));
    }

    document.append(&mut text, &new_lines);
    if text.len() as u64 > LIMIT_MIB << 20 {
        return Err(failure!(
            "the result is over the limit of {LIMIT_MIB} MiB for a settings file; write a file \
             for each device"
        ));
    }
    context.output.buffer.extend_from_slice(&text);
    Ok(())
}

struct Merge<'m, 'c> {
    context: &'m mut Context<'c>,
    path: &'m [u8],
    changed: &'m mut bool,
}

impl Merge<'_, '_> {
    /// Weighs the draft against the pins that the file has for it, and gives its final pools.
    #[inline(never)]
    fn take_in(&mut self, draft: &mut Draft, wishes: &[Wish]) -> PoolMap {
        let mut old = Vec::new();
        wishes.iter().for_each(|wish| add_pool(&mut old, &draft.map, &wish.key, wish.count));
        let old = highest(&draft.map, &mut old);
        if let Some(Advice { keeps_old_pins: true, sizes, .. }) = draft.advice {
            // Each boot would move some spares, so pins that have proved enough get no more.
            let is_enough = |pin: &Pin| {
                pin.needed <= old.pool(&pin.key).pinned.min(draft.map.pool(&pin.key).pinned).into()
            };
            if draft.pins.iter().all(is_enough) {
                draft.pins.iter_mut().for_each(|pin| pin.count = pin.needed);
            }
            let mut earlier = Vec::new();
            for Pool { key, pinned, .. } in old.pools() {
                learn::add(
                    &mut earlier,
                    key,
                    (*pinned).into(),
                    0,
                    format_args!("from an earlier run"),
                );
            }
            ladder::keep_higher(&mut draft.pins, &mut earlier, sizes);
        }
        let name = format!("{draft}");
        advice::settle(draft, &mut |cut| self.context.say(&format_args!("{name}: {cut}")));

        let mut new = Vec::new();
        draft
            .pins
            .iter()
            .for_each(|pin| add_pool(&mut new, &draft.map, &pin.key, pin.count as u32));
        let new = highest(&draft.map, &mut new);
        let mut compare = |key: &PoolKey| {
            let (from, to) = (old.pool(key).pinned, new.pool(key).pinned);
            *self.changed |= from != to || old.find(key).is_none() || new.find(key).is_none();
            if from != to && draft.advice.is_some() {
                self.context.say(&format_args!("{name}: {key} goes from {from} to {to} handles"));
            }
        };
        new.pools().iter().for_each(|pool| compare(&pool.key));
        for gone in old.pools().iter().filter(|pool| new.find(&pool.key).is_none()) {
            compare(&gone.key);
        }
        new
    }

    /// The `kept` pins are either shared with other devices, or have names that no device has now.
    /// They may hold for this device, unless a `new` pin has the same key.
    fn check_kept_pins(
        &mut self,
        draft: &Draft,
        new: &PoolMap,
        kept: &[Wish],
        is_shared: bool,
    ) -> Result {
        for &Wish { ref key, count, line } in kept {
            let place = Place { file: self.path, line };
            let is_upset = |pool: &Pool| pool.key.blocks != key.blocks || pool.pinned != count;
            let overlaps = new.would_shadow(key) || new.reachable(key).any(is_upset);
            match (is_shared, overlaps) {
                _ if new.find(key).is_some() => {}
                (true, true) => {
                    return Err(failure!(
                        "{place}: other devices need this line, but its key {key} overlaps a \
                         new pin of {draft}; limit it to those devices, or remove it. The \
                         file is left as it was"
                    ));
                }
                (false, true) => self.context.say(&format_args!(
                    "{place}: warning: this line may apply to {draft} at boot, when devices have \
                     other names, and its key {key} overlaps a new pin"
                )),
                (true, false) if count > 0 && new.reachable(key).next().is_none() => {
                    self.context.say(&format_args!(
                        "{place}: other devices need this line, and it pins {key} on {draft} too"
                    ))
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// Adds the pool that a pin stands for.
#[inline(never)]
fn add_pool(pools: &mut Vec<Pool>, map: &PoolMap, key: &PoolKey, pinned: u32) {
    pools.push(Pool { pinned, ..Pool::empty(map.rewritten(key)) });
}

/// Each of `pools` once, with its highest count.
fn highest(map: &PoolMap, pools: &mut [Pool]) -> PoolMap {
    pool::sort(pools);
    let mut highest = Vec::<Pool>::new();
    for pool in pools {
        match highest.last_mut() {
            Some(last) if last.key == pool.key => last.pinned = last.pinned.max(pool.pinned),
            _ => highest.push(*pool),
        }
    }
    map.with_pools(highest)
}
