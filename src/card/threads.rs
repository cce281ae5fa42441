//! Asks cards on threads that can be left behind.
//!
//! If firmware has stopped, each query blocks for a minute, and no signal interrupts that.

use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use super::read::{Depth, read_card};
use super::state::CardState;
use crate::host::Host;
use crate::rdma::Kernel;
use crate::rdma::device::Device;

/// How long the cards have for their answers.
const PATIENCE: Duration = Duration::from_secs(6);

/// Its thread holds it for as long as it waits.
struct CardQuery {
    device: Device,
    answer: OnceLock<CardState>,
}

#[derive(Default)]
pub struct CardThreads {
    late: Vec<Arc<CardQuery>>,
}

impl CardThreads {
    /// The state of each of `devices`, in their order. A card that still owes an earlier answer
    /// is not asked again, so it costs a command only one wait.
    pub fn read(&mut self, host: &dyn Host, devices: &[&Device], depth: Depth) -> Vec<CardState> {
        self.late.retain(|query| Arc::strong_count(query) > 1);
        let ask = |&device: &&Device| {
            let query = Arc::new(CardQuery { device: device.clone(), answer: OnceLock::new() });
            if self.late.iter().all(|late| late.device.index != device.index) {
                let (query, waiter) = (query.clone(), thread::current());
                let job = move |host: &dyn Host| {
                    let mut socket = host.transport();
                    query.answer.get_or_init(|| {
                        read_card(&mut Kernel::new(&mut *socket), host, &query.device, depth)
                    });
                    waiter.unpark();
                };
                host.detach(device.index, Arc::new(job));
            }
            query
        };
        let queries = Vec::from_iter(devices.iter().map(ask));
        let is_awaited =
            |it: &Arc<CardQuery>| Arc::strong_count(it) > 1 && it.answer.get().is_none();
        let deadline = Instant::now() + PATIENCE;
        while queries.iter().any(is_awaited) && Instant::now() < deadline {
            thread::park_timeout(deadline - Instant::now());
        }
        let cards = queries
            .iter()
            .map(|it| it.answer.get().cloned().unwrap_or_else(CardState::silent))
            .collect();
        self.late.extend(queries.into_iter().filter(is_awaited));
        cards
    }
}
