//! What `/proc` says of all the processes together.

use super::file;
use crate::text::{parse_digits, parts, put};

/// With this capability a process may pin any amount.
const CAP_IPC_LOCK: u32 = 14;

/// The first word after `label` at the start of a line.
pub fn word_after<'a>(text: &'a [u8], label: &[u8]) -> Option<&'a [u8]> {
    let rest = parts(text, b'\n').find_map(|line| line.strip_prefix(label))?;
    parts(rest.trim_ascii(), b' ').next()
}

#[inline(never)]
fn path(pid: u64, file: &str, name: &[u8]) -> Vec<u8> {
    let mut path = Vec::new();
    put!(&mut path, "/proc/{pid}/{file}");
    path.extend_from_slice(name);
    path
}

/// `describe` adds a line for the process with this id, or gives up on it.
fn list(describe: &dyn Fn(&mut Vec<u8>, u64) -> Option<()>) -> Option<Vec<u8>> {
    let mut lines = Vec::new();
    for name in parts(&file::read_folder(b"/proc")?, b'\n') {
        if let Ok(pid) = parse_digits(name, 10) {
            describe(&mut lines, pid);
        }
    }
    Some(lines)
}

#[inline(never)]
fn number_in(pid: u64, file: &str, label: &[u8], base: u32) -> Option<u64> {
    parse_digits(word_after(&file::read_start(&path(pid, file, b""))?, label)?, base).ok()
}

pub fn pinners() -> Option<Vec<u8>> {
    list(&|lines, pid| {
        let kibibytes = number_in(pid, "status", b"VmPin:", 10).filter(|&pinned| pinned > 0)?;
        number_in(pid, "status", b"CapEff:", 16).filter(|bits| bits >> CAP_IPC_LOCK & 1 == 0)?;
        // "unlimited" is no number.
        let limit = number_in(pid, "limits", b"Max locked memory", 10)?;
        put!(lines, "{pid} {} {limit}\n", kibibytes << 10);
        Some(())
    })
}

pub fn holders(node: &[u8]) -> Option<Vec<u8>> {
    list(&|lines, pid| {
        for descriptor in parts(&file::read_folder(&path(pid, "fd", b""))?, b'\n') {
            if let Some(target) = &file::read_link(&path(pid, "fd/", descriptor))
                && target.strip_prefix(&b"/dev/infiniband/"[..]) == Some(node)
            {
                put!(lines, "{pid}\n");
                break;
            }
        }
        Some(())
    })
}
