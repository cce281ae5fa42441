//! `resource set`, which sends each key as it is, as `rdma` does, and then looks where it went.

use super::event::{Event, Outcome};
use super::steps::likely_pool;
use super::tuner::{Landing, Tuner, first_stride};
use crate::error::Result;
use crate::rdma::pool::Pool;
use crate::settings::PinRequest;

pub fn pin(tuner: &mut Tuner, request: &PinRequest) -> Result<Event> {
    let before = tuner.map.clone();
    let least_held =
        before.reachable(&before.folding.fold(&request.key)).map(Pool::held).min().unwrap_or(0);
    let first_count =
        u64::from(request.count).min(least_held.saturating_add(first_stride(&request.key))) as u32;
    let sent = tuner.send(&request.key, Landing::Anywhere, first_count)?;
    tuner.list()?;

    // If no pool has changed, the one that was hit had this pin already.
    let now = {
        let mut candidates = tuner
            .map
            .reachable(&tuner.map.folding.fold(&request.key))
            .filter(|it| it.pinned == first_count);
        let has_changed = |now: &&Pool| {
            let old = before.pool(&now.key);
            old.pinned != now.pinned || old.is_short()
        };
        let hit = candidates.clone().find(has_changed).or_else(|| candidates.next());
        hit.copied().unwrap_or_else(|| likely_pool(&before, &request.key))
    };
    let (pool, held) = (before.pool(&now.key), now.held());

    let outcome = match sent {
        Ok(()) if first_count == request.count => Outcome::Done,
        Ok(()) => tuner.pin(&request.key, Landing::Anywhere, &pool, request.count, held)?,
        Err(refusal) => tuner.put_back(&request.key, Landing::Anywhere, &pool, held, refusal)?,
    };
    tuner.list()?;
    Ok(tuner.read_back(Event::Pin { request: *request, pool, outcome }))
}
