//! The state of the machine's RDMA: each device's figures, and what is wrong.

mod checks;
pub mod metrics;
mod processes;
pub mod render;
mod survey;

use std::fmt::{self, Arguments};

use crate::error::{Error, Result};
use crate::host::{Fact, Facts};
use crate::rdma::Kernel;
use crate::rdma::device::Device;
use crate::text::add_to_list;
pub use survey::Survey;

/// Under the driver's folder in debugfs, in the order of [`Survey::counters`].
const COUNTERS: [&str; 4] = [
    "commands/CREATE_MKEY/n",
    "commands/CREATE_MKEY/average",
    "commands/CREATE_MKEY/failed",
    "pages/fw_pages_total",
];

pub fn keys_created(facts: &dyn Facts, device: &Device) -> Option<u64> {
    counter(facts, device, COUNTERS[0])
}

/// A sub-device has its parent's folder, and makes no keys.
fn counter(facts: &dyn Facts, device: &Device, name: &str) -> Option<u64> {
    device.seat.counter(facts, name).filter(|_| !device.is_sub_device)
}

pub struct Finding<'a> {
    /// Scripts depend on it.
    id: &'static str,
    device: Option<&'a Device>,
    message: String,
    next: String,
}

#[derive(Default)]
pub struct Status<'a> {
    surveys: Vec<Survey<'a>>,
    /// The worst first.
    findings: Vec<Finding<'a>>,
    /// What could not be seen, with commas between.
    unseen: Vec<u8>,
    pub errors: Vec<Error>,
}

/// A status in the making.
struct Examiner<'e, 'k, 'a> {
    kernel: &'e mut Kernel<'k>,
    facts: &'e dyn Facts,
    /// The device that findings are about.
    device: Option<&'a Device>,
    status: &'e mut Status<'a>,
}

impl Examiner<'_, '_, '_> {
    #[inline(never)]
    fn find(&mut self, id: &'static str, message: Arguments, next: Arguments) {
        self.status.add(id, self.device, message, next);
    }

    #[inline(never)]
    fn miss(&mut self, what: &str) {
        if !contains(&self.status.unseen, what.as_bytes()) {
            add_to_list(&mut self.status.unseen, what.as_bytes());
        }
    }
}

impl<'a> Status<'a> {
    /// Looks at the `chosen` devices, out of `all`. It changes nothing.
    pub fn examine(
        &mut self,
        kernel: &mut Kernel,
        facts: &dyn Facts,
        all: &[Device],
        chosen: &'a [Device],
    ) {
        let mut examiner = Examiner { kernel, facts, device: None, status: self };
        let mut surveys = Vec::new();
        for device in chosen {
            if let Err(error) = add_survey(&mut surveys, &mut examiner, device) {
                examiner.status.errors.push(error.at(device));
            }
        }
        if facts.look_up(Fact::Folder(b"/sys/class")).is_none() {
            examiner.miss("addresses and cards without a driver (no /sys)");
        }
        checks::run(&mut examiner, all, &surveys);
        std::mem::swap(&mut self.surveys, &mut surveys);
    }

    /// For a kernel that cannot list devices.
    pub fn note_no_core(&mut self, error: Error) {
        let message = format_args!("The kernel has no RDMA core.");
        self.add("no-core", None, message, format_args!("modprobe ib_core"));
        self.errors.push(error);
    }

    #[inline(never)]
    fn add(
        &mut self,
        id: &'static str,
        device: Option<&'a Device>,
        message: Arguments,
        next: Arguments,
    ) {
        let (message, next) = (fmt::format(message), fmt::format(next));
        self.findings.push(Finding { id, device, message, next });
    }
}

#[inline(never)]
fn contains(text: &[u8], part: &[u8]) -> bool {
    text.windows(part.len()).any(|window| window == part)
}

#[inline(never)]
fn add_survey<'a>(
    surveys: &mut Vec<Survey<'a>>,
    examiner: &mut Examiner,
    device: &'a Device,
) -> Result {
    let mut survey = Survey::new(device);
    survey.read(examiner.kernel)?;
    if survey.lacks_pools {
        examiner.miss("pools (they need Linux 7.1)");
    }
    survey.ports = examiner.kernel.ports(device);
    if survey.ports.len() < device.ports as usize {
        examiner.miss("ports (not all could be queried)");
    }
    for (value, name) in survey.counters.iter_mut().zip(&COUNTERS) {
        *value = counter(examiner.facts, device, name);
    }
    if survey.counters[0].is_none() && !survey.pools.is_empty() {
        examiner.miss("the driver's counters (they need root and debugfs)");
    }
    surveys.push(survey);
    Ok(())
}
