//! What `/proc` says of processes.

use std::fmt::Display;
use std::fs;

use rustix::process::{Resource, getrlimit};
use rustix::thread::{CapabilitySet, capabilities};

use super::file;
use crate::text::{parse_digits, parts};

/// With this capability a process may pin any amount, but only in the first user namespace.
const CAP_IPC_LOCK: u32 = 14;

pub fn name(thread: u32) -> Option<Vec<u8>> {
    Some(read(thread, "comm")?.strip_suffix(b"\n")?.to_vec())
}

pub fn process_of(thread: u32) -> Option<u32> {
    number_after(&read(thread, "status")?, "Tgid:", 10)?.try_into().ok()
}

/// A line `PID PINNED LIMIT` for each.
pub fn memlock_users() -> Option<String> {
    Some(pids()?.into_iter().filter_map(memlock_user).collect())
}

pub fn own_memlock() -> u64 {
    let is_capable =
        capabilities(None).is_ok_and(|it| it.effective.contains(CapabilitySet::IPC_LOCK));
    let is_exempt = is_capable && is_in_first_user_namespace("self");
    getrlimit(Resource::Memlock).current.filter(|_| !is_exempt).unwrap_or(u64::MAX)
}

/// The first one maps every id. Anyone may read the map, unlike the link to the namespace, and a
/// kernel without user namespaces has none.
fn is_in_first_user_namespace(process: impl Display) -> bool {
    read(process, "uid_map").is_none_or(|map| map.trim_ascii_end().ends_with(b" 4294967295"))
}

pub fn holders(node: &[u8]) -> Option<String> {
    let path = [b"/dev/infiniband/", node].concat();
    Some(
        pids()?
            .into_iter()
            .filter(|&pid| has_open(pid, |it| it == path))
            .map(|pid| format!("{pid}\n"))
            .collect(),
    )
}

/// In ascending order.
fn pids() -> Option<Vec<u32>> {
    let names = file::read_directory(b"/proc")?;
    let pid = |name: &Vec<u8>| parse_digits(name, 10).ok()?.try_into().ok();
    let mut pids: Vec<u32> = names.iter().filter_map(pid).collect();
    pids.sort();
    Some(pids)
}

fn memlock_user(pid: u32) -> Option<String> {
    let status = read(pid, "status")?;
    let kibibytes = number_after(&status, "VmPin:", 10)?;
    let is_capable = number_after(&status, "CapEff:", 16)? >> CAP_IPC_LOCK & 1 != 0;
    if is_capable && is_in_first_user_namespace(pid) {
        return None;
    }
    // "unlimited" is no number.
    let limit = number_after(&read(pid, "limits")?, "Max locked memory", 10)?;
    // io_uring and iommufd pin memory too.
    let is_user = has_open(pid, |it| it.starts_with(b"/dev/infiniband/uverbs"));
    is_user.then(|| format!("{pid} {} {limit}\n", kibibytes << 10))
}

fn has_open(pid: u32, is_wanted: impl Fn(&[u8]) -> bool) -> bool {
    let directory = format!("/proc/{pid}/fd/");
    file::read_directory(directory.as_bytes()).into_iter().flatten().any(|descriptor| {
        file::read_link(&[directory.as_bytes(), &descriptor].concat())
            .is_some_and(|it| is_wanted(&it))
    })
}

fn read(pid: impl Display, name: &str) -> Option<Vec<u8>> {
    fs::read(format!("/proc/{pid}/{name}")).ok()
}

/// The first word after `label` at the start of a line.
fn number_after(text: &[u8], label: &str, base: u32) -> Option<u64> {
    let rest = parts(text, b'\n').find_map(|line| line.strip_prefix(label.as_bytes()))?;
    parse_digits(parts(rest.trim_ascii(), b' ').next()?, base).ok()
}
