//! Asks cards on threads that can be left behind.
//!
//! If firmware has stopped, each query blocks for a minute, and no signal interrupts that.

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use super::read::{Depth, read_card};
use super::state::CardState;
use crate::host::Host;
use crate::rdma::Kernel;
use crate::rdma::device::Device;

/// How long the cards have for their answers.
const PATIENCE: Duration = Duration::from_secs(6);

#[derive(Default)]
pub struct CardThreads {
    /// The devices that were too late. Each thread holds its device for as long as it waits.
    late: Vec<Arc<Device>>,
}

impl CardThreads {
    /// The state of each of `devices`, in their order. A card that still owes an earlier answer
    /// is not asked again, so it costs a command only one wait.
    pub fn read(&mut self, host: &dyn Host, devices: &[&Device], depth: Depth) -> Vec<CardState> {
        self.late.retain(|device| Arc::strong_count(device) > 1);
        let (sender, answers) = mpsc::channel();
        let mut asked = Vec::new();
        for (position, &device) in devices.iter().enumerate() {
            if self.late.iter().any(|late| late.index == device.index) {
                continue;
            }
            let (sender, device) = (sender.clone(), Arc::new(device.clone()));
            asked.push((position, device.clone()));
            host.detach(
                device.index,
                Arc::new(move |host: &dyn Host| {
                    let card =
                        read_card(&mut Kernel::new(&mut *host.transport()), host, &device, depth);
                    // After the deadline, nobody listens.
                    let _ = sender.send((position, card));
                }),
            );
        }
        drop(sender);

        let mut cards = Vec::from_iter(devices.iter().map(|_| CardState::silent()));
        let deadline = Instant::now() + PATIENCE;
        while let Ok((position, answer)) =
            answers.recv_timeout(deadline.saturating_duration_since(Instant::now()))
            && let Some(card) = cards.get_mut(position)
        {
            *card = answer;
        }
        asked.retain(|&(position, _)| cards.get(position).is_some_and(|card| card.is_silent));
        self.late.extend(asked.into_iter().map(|(_, device)| device));
        cards
    }
}
