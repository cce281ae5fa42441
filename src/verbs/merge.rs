//! Which lines of a settings file the drafts of `suggest` and `save` take the place of.

use super::Context;
use super::draft::{Draft, Pin};
use crate::cli::Options;
use crate::cli::script::Place;
use crate::error::Result;
use crate::host::Input;
use crate::rdma::device::Device;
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
        let why = drafts.first().map_or("no device could be read", |draft| draft.why_empty);
        return Err(failure!("{why}; {} is left as it was", Inert(path)));
    }
    let mut document = Document::default();
    if context.output.replaces_file() {
        document = Document::read(Input::open(context.host, path, LIMIT_MIB)?)?;
    }
    let settings = &document.settings;
    let binding = Binding::new(settings, context.identified_devices()?);
    let draft_of = |device: &Device| drafts.iter().find(|draft| draft.device.index == device.index);
    let mut audiences = vec![Audience::default(); settings.targets.len()];
    for (device, targets) in binding.iter() {
        let draft = draft_of(device);
        for &target in targets {
            audiences.get_mut(target).into_iter().for_each(|audience| audience.add(draft));
        }
    }
    let is_replaced = |target: usize| audiences.get(target).is_some_and(|it| it.is_replaced());

    let (mut new_lines, mut changed) = (Vec::new(), false);
    for (device, targets) in binding.iter() {
        let Some(draft) = draft_of(device).filter(|draft| draft.replaces) else { continue };
        let (old, shared): (Vec<usize>, Vec<usize>) =
            targets.iter().partition(|&&it| is_replaced(it));
        check_shared_pins(context, path, draft, &settings.for_device(&shared).wishes)?;
        let old = settings.for_device(&old).wishes;
        let is_new =
            |pin: &Pin| !old.iter().any(|wish| (wish.key, wish.count) == (pin.key, pin.count));
        changed |= old.len() != draft.pins.len() || draft.pins.iter().any(is_new);
        draft.put(&mut new_lines);
    }
    for (target, audience) in settings.targets.iter().zip(&audiences) {
        if target.has_pins && audience.has_unused && audience.is_replaced() {
            context.say(&format_args!(
                "{}: the pins for '{}' are dropped, also for its devices that show no pools",
                Place { file: path, line: target.first_line },
                Inert(&target.selector.0)
            ));
        }
    }

    let is_described = |selector: &Selector| {
        let mut audience = Audience::default();
        for position in selector.positions(&binding.devices) {
            audience.add(binding.devices.get(position).and_then(draft_of));
        }
        audience.is_replaced()
    };
    let mut text = document.edited(&is_replaced, &is_described, &new_lines);
    if text.len() as u64 > LIMIT_MIB << 20 {
        return Err(failure!(
            "the result is over the limit of {LIMIT_MIB} MiB for a settings file; write a file \
             for each device"
        ));
    }
    context.output.buffer.append(&mut text);
    Ok(changed)
}

/// A pin that stays for other devices still holds for this one, unless a new pin has its key.
fn check_shared_pins(context: &mut Context, path: &[u8], draft: &Draft, shared: &[Wish]) -> Result {
    let as_pool = |pin: &Pin| Pool { pinned: pin.count, ..Pool::empty(pin.key) };
    let (device, new) =
        (&draft.device, draft.map.with_pools(draft.pins.iter().map(as_pool).collect()));
    for &Wish { key, count, line } in shared.iter().filter(|wish| new.find(&wish.key).is_none()) {
        let place = Place { file: path, line };
        let is_upset = |pool: &Pool| pool.key.blocks != key.blocks || pool.pinned != count;
        if new.would_shadow(&key) || new.reachable(&key).any(is_upset) {
            return Err(failure!(
                "{place}: this line stays for other devices, but its key {key} overlaps a new pin \
                 of {device}; give it the other devices alone, or remove it. The file is left as \
                 it was"
            ));
        }
        if count > 0 && new.reachable(&key).next().is_none() {
            context.say(&format_args!(
                "{place}: this line stays for other devices, and pins {key} on {device} too"
            ));
        }
    }
    Ok(())
}
