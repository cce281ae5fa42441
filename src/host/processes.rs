//! What `/proc` says of processes.

use std::fs;

use super::facts::MemlockUser;
use super::file;
use crate::text::{parse_digits, parts};

/// With this capability a process may pin any amount.
const CAP_IPC_LOCK: u32 = 14;

pub fn name(thread: u32) -> Option<Vec<u8>> {
    Some(read(thread, "comm")?.strip_suffix(b"\n")?.to_vec())
}

pub fn process_of(thread: u32) -> Option<u32> {
    number_after(&read(thread, "status")?, "Tgid:", 10)?.try_into().ok()
}

pub fn memlock_users() -> Option<Vec<MemlockUser>> {
    Some(pids()?.into_iter().filter_map(memlock_user).collect())
}

pub fn holders(node: &[u8]) -> Option<Vec<u32>> {
    let path = [b"/dev/infiniband/", node].concat();
    Some(pids()?.into_iter().filter(|&pid| has_open(pid, &path)).collect())
}

/// In ascending order.
fn pids() -> Option<Vec<u32>> {
    let names = file::read_folder("/proc")?;
    let pid = |name: &Vec<u8>| parse_digits(name, 10).ok()?.try_into().ok();
    let mut pids: Vec<u32> = names.iter().filter_map(pid).collect();
    pids.sort();
    Some(pids)
}

fn memlock_user(pid: u32) -> Option<MemlockUser> {
    let status = read(pid, "status")?;
    let kibibytes = number_after(&status, "VmPin:", 10)?;
    let is_exempt = number_after(&status, "CapEff:", 16)? >> CAP_IPC_LOCK & 1 != 0;
    if kibibytes == 0 || is_exempt {
        return None;
    }
    // "unlimited" is no number.
    let limit = number_after(&read(pid, "limits")?, "Max locked memory", 10)?;
    Some(MemlockUser { pid, pinned: kibibytes << 10, limit })
}

fn has_open(pid: u32, path: &[u8]) -> bool {
    let folder = format!("/proc/{pid}/fd/");
    file::read_folder(&folder).into_iter().flatten().any(|descriptor| {
        file::read_link(&[folder.as_bytes(), &descriptor].concat()).as_deref() == Some(path)
    })
}

fn read(pid: u32, name: &str) -> Option<Vec<u8>> {
    fs::read(format!("/proc/{pid}/{name}")).ok()
}

/// The first word after `label` at the start of a line.
fn number_after(text: &[u8], label: &str, base: u32) -> Option<u64> {
    let rest = parts(text, b'\n').find_map(|line| line.strip_prefix(label.as_bytes()))?;
    parse_digits(parts(rest.trim_ascii(), b' ').next()?, base).ok()
}
