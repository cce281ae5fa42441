//! The findings about processes. Only these dump single objects.

use super::checks::is_near;
use super::{Examiner, Survey};
use crate::host::{Fact, Facts};
use crate::listing::owner::{self, Owner};
use crate::rdma::device::Device;
use crate::text::{Inert, Size, Text, parse_digits, parts, put};

/// The kernel gives its first pid namespace this number.
const FIRST_PID_NAMESPACE: &[u8] = b"pid:[4026531836]";

/// A finding names no more processes than this.
const MAX_NAMED: usize = 3;

/// Such as `trainer (pid 812)`.
fn put_process(text: &mut Vec<u8>, facts: &dyn Facts, pid: u64) {
    let name = facts.look_up(Fact::Comm(pid as u32));
    put!(text, "{} (pid {pid})", Inert(name.as_deref().unwrap_or(b"a process")));
}

#[inline(never)]
pub fn locked_memory(examiner: &mut Examiner) {
    let Some(pinners) = examiner.facts.look_up(Fact::Pinners) else {
        return examiner.miss("locked memory (no /proc)");
    };
    let mut named = 0;
    for line in parts(&pinners, b'\n') {
        let mut numbers = parts(line, b' ').map(|word| parse_digits(word, 10).unwrap_or(0));
        let mut next = || numbers.next().unwrap_or(0);
        let (pid, pinned, limit) = (next(), next(), next());
        if is_near(pinned, limit) && named < MAX_NAMED {
            let mut process = Vec::new();
            put_process(&mut process, examiner.facts, pid);
            examiner.find(
                "locked-memory",
                format_args!(
                    "{} uses {} of its {} of locked memory, and gets \"Cannot allocate \
                     memory\" beyond that limit.",
                    Inert(&process),
                    Size(pinned),
                    Size(limit)
                ),
                format_args!("prlimit --pid {pid} --memlock=unlimited"),
            );
            named += 1;
        }
    }
}

/// Visits each owner of the objects with this name, and how many it holds.
#[inline(never)]
fn each_owner(
    examiner: &mut Examiner,
    device: &Device,
    name: &[u8],
    visit: &mut dyn FnMut(&Owner, u64),
) {
    if let Ok(counts) = owner::count(examiner.kernel, examiner.facts, device, name) {
        counts.iter().for_each(|(owner, &count)| visit(owner, count));
    }
}

/// The end of a sentence on who holds most of the objects with this name, if that can be told.
pub fn put_largest_holder(
    text: &mut Vec<u8>,
    examiner: &mut Examiner,
    device: &Device,
    name: &[u8],
) {
    let (facts, mut most) = (examiner.facts, 0);
    each_owner(examiner, device, name, &mut |owner, count| {
        if count >= most {
            most = count;
            text.clear();
            text.put(", and ");
            match owner {
                Owner::Process(pid) => put_process(text, facts, (*pid).into()),
                Owner::Module(name) => put!(text, "the module {}", Inert(name)),
                Owner::Nobody => text.put("a process that has ended or is hidden"),
            }
            text.put(" holds most");
        }
    });
}

/// The kernel names no owner for a context whose creator has ended, or is out of sight.
pub fn orphans(examiner: &mut Examiner, Survey { device, summary, .. }: &Survey) {
    if !summary.is_in_use() {
        return;
    }
    let facts = examiner.facts;
    if facts.look_up(Fact::Link(b"/proc/self/ns/pid")).as_deref() != Some(FIRST_PID_NAMESPACE) {
        return examiner.miss("other pid namespaces' processes (no /proc of the whole machine)");
    }
    let (mut has_orphans, mut creators) = (false, Vec::new());
    each_owner(examiner, device, b"ctx", &mut |owner, _| match owner {
        Owner::Process(pid) => creators.push(u64::from(*pid)),
        owner => has_orphans |= matches!(owner, Owner::Nobody),
    });
    if !has_orphans {
        return;
    }
    let node = examiner.kernel.verbs_node(device);
    let holders =
        node.and_then(|node| facts.look_up(Fact::Holders(&node.name))).unwrap_or_default();
    let mut names = Vec::new();
    // A process with a context of its own has a good reason to hold the device.
    let pids = parts(&holders, b'\n').filter_map(|line| parse_digits(line, 10).ok());
    for (position, pid) in pids.filter(|pid| creators.binary_search(pid).is_err()).enumerate() {
        if position == MAX_NAMED {
            names.put(" and others");
            break;
        }
        names.put(if position > 0 { ", " } else { "" });
        put_process(&mut names, facts, pid);
    }
    examiner.find(
        "orphans",
        format_args!(
            "Some objects have outlived their creator, and are kept by {}.",
            Inert(if names.is_empty() { b"an unknown process" } else { &names })
        ),
        format_args!("frmr -t show owner dev {device}"),
    );
}
