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

/// Adds a line for a process, or gives up on it. It gets the process's folder and its id.
type Describe<'a> = &'a dyn Fn(&mut Vec<u8>, &[u8], u64) -> Option<()>;

fn list(describe: Describe) -> Option<Vec<u8>> {
    let mut lines = Vec::new();
    for name in parts(&file::read_folder(b"/proc")?, b'\n') {
        if let Ok(pid) = parse_digits(name, 10) {
            describe(&mut lines, &[b"/proc/", name].concat(), pid);
        }
    }
    Some(lines)
}

pub fn pinners() -> Option<Vec<u8>> {
    list(&|lines, folder, pid| {
        let read = |name: &[u8]| file::read_start(&[folder, name].concat());
        let number = |text: &[u8], label, base| parse_digits(word_after(text, label)?, base).ok();
        let status = read(b"/status")?;
        let kibibytes = number(&status, b"VmPin:", 10).filter(|&pinned| pinned > 0)?;
        number(&status, b"CapEff:", 16).filter(|bits| bits >> CAP_IPC_LOCK & 1 == 0)?;
        // "unlimited" is no number.
        let limit = number(&read(b"/limits")?, b"Max locked memory", 10)?;
        put!(lines, "{pid} {} {limit}\n", kibibytes << 10);
        Some(())
    })
}

pub fn holders(node: &[u8]) -> Option<Vec<u8>> {
    let wanted = [b"/dev/infiniband/", node].concat();
    list(&|lines, folder, pid| {
        let descriptors = file::read_folder(&[folder, b"/fd"].concat())?;
        let is_node =
            |it: &[u8]| file::read_link(&[folder, b"/fd/", it].concat()).as_ref() == Some(&wanted);
        parts(&descriptors, b'\n').any(is_node).then(|| put!(lines, "{pid}\n"))
    })
}
