//! A device's counts of errors at one moment. Only two of them tell what is wrong now.

use super::state::MachineState;
use crate::capture::Note;
use crate::card::CardState;
use crate::host::facts::kind::TOTALS;
use crate::host::{Fact, Facts};
use crate::rdma::debugfs::FirmwareCounters;
use crate::rdma::device::Device;
use crate::rdma::error_counters::ErrorCount;

/// The commands to make a handle that firmware has refused, and those that it has not answered.
pub const REFUSED: &str = "refused";
pub const UNANSWERED: &str = "unanswered";

/// Each count with its name.
#[derive(Clone, Default)]
pub struct Totals(Vec<(String, u64)>);

pub fn name_of(error: &ErrorCount) -> String {
    format!("{}/{}", error.port, error.name)
}

impl Totals {
    pub fn of(card: &CardState, firmware: &FirmwareCounters) -> Self {
        let mut counts = Vec::from_iter(card.errors.iter().map(|it| (name_of(it), it.count)));
        if firmware.failures.is_some() {
            counts.push((REFUSED.into(), firmware.refusals));
            counts.push((UNANSWERED.into(), firmware.unanswered()));
        }
        Self(counts)
    }

    pub fn get(&self, name: &str) -> Option<u64> {
        self.0.iter().find(|it| it.0 == name).map(|it| it.1)
    }

    /// How far each count has risen. One that has fallen was reset, so all that it has now is new.
    pub fn since(&self, earlier: &Self) -> Self {
        let rise = |(name, now): &(String, u64)| {
            Some((name.clone(), now.checked_sub(earlier.get(name)?).unwrap_or(*now)))
        };
        Self(self.0.iter().filter_map(rise).collect())
    }

    /// With the counts of `other` that it lacks.
    pub fn or(mut self, mut other: Self) -> Self {
        other.0.retain(|(name, _)| self.get(name).is_none());
        self.0.extend(other.0);
        self
    }

    pub fn note(&self, machine: &MachineState, device: &Device) -> Option<Note> {
        let text =
            String::from_iter(self.0.iter().map(|(name, count)| format!("{count} {name}\n")));
        Note::new(fact(device, &identity(machine, device)), text.as_bytes())
    }

    /// Those that a capture has for this device.
    pub fn stored(capture: &dyn Facts, machine: &MachineState, device: &Device) -> Option<Self> {
        let text = capture.look_up(fact(device, &identity(machine, device)))?;
        let count = |line: &str| {
            let (count, name) = line.split_once(' ')?;
            Some((name.into(), count.parse().ok()?))
        };
        Some(Self(String::from_utf8_lossy(&text).lines().filter_map(count).collect()))
    }
}

/// Counts start again with each boot, and with each reload of the driver, which gives the device a
/// new index. A rename changes neither.
fn identity(machine: &MachineState, device: &Device) -> Vec<u8> {
    [&machine.boot_id[..], b" ", &device.guid.text()].concat()
}

fn fact<'a>(device: &Device, identity: &'a [u8]) -> Fact<'a> {
    Fact { kind: TOTALS, number: device.index, path: identity }
}
