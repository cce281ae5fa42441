//! The findings about devices, ports and pools.

use super::{Examiner, Survey, contains, processes};
use crate::cli::script::Lines;
use crate::error::Result;
use crate::host::Fact;
use crate::listing::names::Names;
use crate::pools::map::PoolMap;
use crate::pools::plan::{self, Intent};
use crate::rdma::device::Device;
use crate::rdma::identity::{self, Prospect};
use crate::rdma::pool::Pool;
use crate::rdma::question::{self, each_counter};
use crate::rdma::selector::Selector;
use crate::rdma::uapi::{PORT_ACTIVE, attr};
use crate::rdma::usage::Usage;
use crate::settings::bind::Binding;
use crate::settings::parse::parse_file;
use crate::settings::{DEFAULT_FILE, LIMIT_MIB, Settings, cmdline};
use crate::text::{Inert, Size, parse_digits, parts, put};

/// From this share of a limit on, in percent, it counts as near.
const NEAR: u64 = 80;
/// Cold registrations count as many from this number, and this percentage of the peaks.
const MANY_COLD: u64 = 100;
const MANY_COLD_PERCENT: u64 = 5;
/// Idle handles take much memory from this percentage of the machine's.
const MUCH_MEMORY_PERCENT: u64 = 5;

/// A counter of errors has one of these in its name. Flushes are no fault.
const ERROR_WORDS: &[u8] = b"_err out_of_ exceeded invalid downed";

/// Whether `part` is at least this percentage of `whole`.
#[inline(never)]
pub fn reaches(part: u64, percent: u64, whole: u64) -> bool {
    whole > 0 && part.saturating_mul(100) >= whole.saturating_mul(percent)
}

pub fn is_near(part: u64, limit: u64) -> bool {
    reaches(part, NEAR, limit)
}

/// Runs every check, the worst first.
pub fn run<'a>(examiner: &mut Examiner<'_, '_, 'a>, all: &[Device], surveys: &[Survey<'a>]) {
    let on_each = |examiner: &mut Examiner<'_, '_, 'a>, check: fn(&mut Examiner, &Survey)| {
        for survey in surveys {
            examiner.device = Some(survey.device);
            check(examiner, survey);
        }
        examiner.device = None;
    };
    missing_devices(examiner, all);
    on_each(examiner, ports);
    on_each(examiner, limits);
    if surveys.iter().any(|survey| survey.summary.is_in_use()) {
        processes::locked_memory(examiner);
    }
    on_each(examiner, error_counters);
    let mut settings = Settings::default();
    match read_settings(examiner, all, &mut settings) {
        Ok(()) => {
            let binding = Binding::new(&settings, Selector::all().select(all));
            for survey in surveys {
                examiner.device = Some(survey.device);
                pins(examiner, survey, &settings, &binding);
            }
        }
        Err(error) => examiner.find(
            "bad-settings",
            format_args!("The settings cannot be applied: {error}."),
            format_args!("frmr apply --cmdline --dry-run"),
        ),
    }
    on_each(examiner, processes::orphans);
    on_each(examiner, pools);
}

#[inline(never)]
fn missing_devices(examiner: &mut Examiner, all: &[Device]) {
    let (facts, is_exclusive) = (examiner.facts, examiner.kernel.is_exclusive());
    // A function with its driver may be the second of a bond, or be in another namespace.
    let has_no_card = !is_exclusive && all.iter().all(|device| device.seat.function.is_none());
    let is_lacking = |it: &_| has_no_card || identity::driver(facts, it).is_none();
    if let Some(function) = &identity::function_to_come(facts, all, &is_lacking) {
        examiner.find(
            "no-driver",
            format_args!(
                "The card at {function} has no RDMA device: its driver is missing or has failed."
            ),
            format_args!("modprobe mlx5_ib; dmesg | grep mlx5"),
        );
    } else if all.is_empty() && is_exclusive {
        examiner.find(
            "other-namespace",
            format_args!("RDMA is in exclusive mode, and this network namespace has no device."),
            format_args!("ip -all netns exec frmr dev"),
        );
    } else if all.is_empty() {
        examiner.find(
            "no-device",
            format_args!("There is no RDMA device, so no driver has found a card."),
            format_args!("dmesg | grep -i -e rdma -e infiniband"),
        );
    }
}

/// One finding for a device, since a switch may have hundreds of ports.
fn ports(examiner: &mut Examiner, Survey { device, ports, .. }: &Survey) {
    let Some(port) = ports.iter().find(|port| port.state != PORT_ACTIVE) else { return };
    let state = Names::PortState.name(port.state.into());
    let why = match port.state {
        2 => "no subnet manager has set it up",
        3 => "the subnet manager has not finished with it",
        _ => "it has no link",
    };
    let (command, subject) = match port.interface.as_slice() {
        [] => ("frmr", Inert(&device.name)),
        interface => ("ip", Inert(interface)),
    };
    examiner.find(
        "port-down",
        format_args!("Port {} is {state}: {why}.", port.number),
        format_args!("{command} link show {subject}"),
    );
}

/// The command that frees the idle handles, or shows whose pins keep them.
fn remedy_for_idle(pools: &[Pool], usage: &Usage) -> &'static str {
    let spare = pools.iter().map(Pool::spare).fold(0, u64::saturating_add);
    if spare > usage.idle / 2 { "frmr flush" } else { "frmr -t show" }
}

fn limits(examiner: &mut Examiner, Survey { device, summary, usage, pools, .. }: &Survey) {
    for count in &summary.0 {
        let is_regions = count.name == b"mr";
        let (used, kind, noun) = match is_regions {
            true => (usage.handles(), Inert(b""), "handles"),
            false => (count.current, Inert(&count.name), " objects"),
        };
        let Some(limit) = count.limit.filter(|&limit| is_near(used, limit)) else { continue };
        let (mut holder, mut command) = (Vec::new(), "frmr -t show owner");
        if is_regions && usage.idle > usage.busy {
            put!(&mut holder, ", and {} of them are idle", usage.idle);
            command = remedy_for_idle(pools, usage);
        } else {
            processes::put_largest_holder(&mut holder, examiner, device, &count.name);
        }
        examiner.find(
            "near-limit",
            format_args!("{used} of at most {limit} {kind}{noun} exist{}.", Inert(&holder)),
            format_args!("{command} dev {device}"),
        );
    }
}

fn error_counters(examiner: &mut Examiner, Survey { device, ports, .. }: &Survey) {
    let (mut highest, mut worst, mut others) = (0, Vec::new(), 0);
    for port in ports {
        // Many ports have no counters.
        let _ = examiner.kernel.ask(
            &question::COUNTERS,
            Some((device.index, port.number)),
            &mut |reply| {
                each_counter(reply.require(attr::HWCOUNTERS)?.nested(), &mut |counter| {
                    let has = |word: &[u8]| contains(counter.name, word);
                    if counter.value > 0 && parts(ERROR_WORDS, b' ').any(has) && !has(b"flush") {
                        others += u64::from(highest > 0);
                        if counter.value > highest {
                            highest = counter.value;
                            worst.clear();
                            worst.extend_from_slice(counter.name);
                        }
                    }
                })
            },
        );
    }
    if highest > 0 {
        let more = if others > 0 { ", and others are above 0 too" } else { "" };
        examiner.find(
            "error-counters",
            format_args!("The error counter {} is at {highest}{more}.", Inert(&worst)),
            format_args!("frmr statistic show link {device}"),
        );
    }
}

/// Adds the settings of the file, if there is one, and of the kernel's parameters.
#[inline(never)]
fn read_settings(examiner: &mut Examiner, all: &[Device], settings: &mut Settings) -> Result {
    let (path, mut text) = (DEFAULT_FILE.as_bytes(), Vec::new());
    for number in 0.. {
        match &examiner.facts.look_up(Fact::Piece(path, number)) {
            _ if text.len() as u64 > LIMIT_MIB << 20 => {
                return Err(usage!("{DEFAULT_FILE} is larger than {LIMIT_MIB} MiB"));
            }
            Some(piece) if !piece.is_empty() => text.extend_from_slice(piece),
            Some(_) => break,
            None => {
                if let Some(folder) = &examiner.facts.look_up(Fact::Folder(b"/etc/rdma"))
                    && parts(folder, b'\n').any(|name| name == b"frmr.conf")
                {
                    examiner.miss("the settings (their file cannot be read)");
                }
                break;
            }
        }
    }
    parse_file(&mut Lines::of_text(path, text), settings, &mut |_, _| {})?;
    if let Some(parameters) = &examiner.facts.look_up(Fact::Cmdline) {
        cmdline::add(parameters, settings)?;
    }
    settings.check_devices(path, all)
}

#[inline(never)]
fn pins(examiner: &mut Examiner, survey: &Survey, settings: &Settings, binding: &Binding) {
    let Survey { device, pools, .. } = survey;
    let targets = binding.iter().find(|(bound, _)| bound.index == device.index);
    let wishes = settings.for_device(targets.map_or(&[], |(_, targets)| targets)).wishes;
    let steps = plan::plan(&PoolMap::new(pools.clone()), &wishes, Intent::Apply);
    let differing = steps.iter().filter(|step| step.pool.pinned != step.wish.count).count();
    if differing > 0
        && (!pools.is_empty() || identity::prospect(examiner.kernel, device) == Prospect::Certain)
    {
        examiner.find(
            "pins-differ",
            format_args!(
                "The pins differ from the settings in {differing} of {} pools.",
                steps.len()
            ),
            format_args!("frmr apply --cmdline dev {device}"),
        );
    }
    if let Some(pool) = pools.iter().find(|pool| pool.is_short()) {
        let (key, pinned) = (&pool.key, pool.pinned);
        examiner.find(
            "short-pool",
            format_args!("The pool {key} has only {} of its {pinned} pinned handles.", pool.held()),
            format_args!("frmr set dev {device} pinned {key} {pinned}"),
        );
    }
}

fn pools(examiner: &mut Examiner, Survey { device, usage, pools, .. }: &Survey) {
    if usage.cold >= MANY_COLD && reaches(usage.cold, MANY_COLD_PERCENT, usage.peaks) {
        examiner.find(
            "cold-registrations",
            format_args!("At least {} registrations had to wait for a new handle.", usage.cold),
            format_args!("frmr suggest dev {device}"),
        );
    }
    let memory = examiner.facts.look_up(Fact::Memory).and_then(|it| parse_digits(&it, 10).ok());
    if memory.is_some_and(|memory| reaches(usage.idle_bytes, MUCH_MEMORY_PERCENT, memory)) {
        examiner.find(
            "idle-memory",
            format_args!("Idle handles take about {} of memory.", Size(usage.idle_bytes)),
            format_args!("{} dev {device}", remedy_for_idle(pools, usage)),
        );
    }
}
