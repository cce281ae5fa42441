//! `flush`. Each pin makes the kernel run an aging pass at once, and a handle goes in its
//! second pass. So sending a pool's own count twice frees its spare handles.

use super::Context;
use crate::error::Result;
use crate::host::Milliseconds;
use crate::rdma::device::Device;
use crate::rdma::key::PoolKey;
use crate::rdma::pool::{self, Pool};
use crate::rdma::selector::{NO_DEVICES, Selector};
use crate::text::put;
use crate::tuning::nudge::{self, Nudge};
use crate::tuning::reach::Reach;

/// The passes run in the background. The pause after each round doubles while they free nothing.
const FIRST_PAUSE: Milliseconds = 2;
const LAST_PAUSE: Milliseconds = 2048;
/// For pools that our keys may never reach.
const LAST_PAUSE_IF_UNSURE: Milliseconds = 256;

pub fn flush(context: &mut Context, selector: &Selector, key: Option<PoolKey>) -> Result {
    let devices = context.devices(selector)?;
    if devices.is_empty() {
        return Err(failure!("{NO_DEVICES}"));
    }
    let _lock = context.host.lock()?;
    let mut found = Found::default();
    for device in &devices {
        let flushed = flush_device(context, device, key, &mut found);
        context.carry_on(device, flushed)?;
    }
    match key {
        Some(key) if !found.pool => {
            return Err(failure!("there is no pool {key}; 'frmr show' lists them"));
        }
        _ if !found.spare_handle => context.hint(&"no pool has idle handles above its pin"),
        _ => {}
    }
    Ok(())
}

#[derive(Default)]
struct Found {
    pool: bool,
    spare_handle: bool,
}

fn flush_device(
    context: &mut Context,
    device: &Device,
    key: Option<PoolKey>,
    found: &mut Found,
) -> Result {
    let mut reach = Reach::default();
    reach.update(context.kernel.pools(device, true)?);
    let mut pools = reach.pools().to_vec();
    if let Some(key) = key {
        // The driver may have dropped flags from the key.
        let rewritten =
            || reach.reachable(&key).take_while(|pool| pool.key.blocks == key.blocks).last();
        let key = reach.find(&key).or_else(rewritten).map_or(key, |pool| pool.key);
        pools.retain(|pool| pool.key.public() == key);
    }
    found.pool |= !pools.is_empty();
    pools.retain(|pool| pool.spare() > 0);
    found.spare_handle |= !pools.is_empty();

    let left = drain(context, device, &mut reach, &pools)?;
    for (pool, left) in pools.iter().zip(left) {
        if left < pool.spare() {
            put!(
                &mut context.output.buffer,
                "dev {device} key {} freed {}\n",
                pool.key,
                pool.spare() - left
            );
        }
        let why = match reach.sure_key(pool, pool.pinned) {
            _ if left == 0 => continue,
            _ if pool.key.is_kernel_only() => failure!("it is the kernel's own"),
            Err(other) => failure!("no safe key reaches it past pools such as {other}"),
            Ok(_) => failure!("they are being reused, or the driver is slow"),
        };
        context.fail(failure!(
            "{device}: could not free {left} idle handles of {}: {why}; aging will free them, sooner after 'frmr set aging 1'",
            pool.key
        ));
    }
    Ok(())
}

/// Frees the spare handles of `pools`, and gives the fewest that each was seen to have left.
pub fn drain(
    context: &mut Context,
    device: &Device,
    reach: &mut Reach,
    pools: &[Pool],
) -> Result<Vec<u64>> {
    let mut left: Vec<u64> = pools.iter().map(Pool::spare).collect();
    let mut pause = FIRST_PAUSE;
    loop {
        let mut pending = Vec::new();
        for (pool, &left) in pools.iter().zip(&left) {
            if left > 0 && !pool.key.is_kernel_only() {
                pending.extend(reach.find(&pool.key).copied());
            }
        }
        let nudges = nudge::plan(reach, &pending);
        let mut last_pause = 0;
        for Nudge { key, count, is_sure } in nudges {
            match context.kernel.set_pinned(device, key, count) {
                Ok(()) => {
                    last_pause =
                        last_pause.max(if is_sure { LAST_PAUSE } else { LAST_PAUSE_IF_UNSURE })
                }
                Err(error) if error.ends_command() => return Err(error),
                // What is refused shows as handles left.
                Err(_) => {}
            }
        }
        if pause > last_pause {
            return Ok(left);
        }
        context.host.sleep(pause);
        pause *= 2;
        reach.update(context.kernel.pools(device, true)?);
        for (pool, left) in pools.iter().zip(&mut left) {
            let spare = pool::find(reach.pools(), &pool.key).map_or(0, Pool::spare);
            if spare < *left {
                (*left, pause) = (spare, FIRST_PAUSE);
            }
        }
    }
}
