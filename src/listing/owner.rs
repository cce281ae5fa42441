//! Who holds the objects.

use std::collections::BTreeMap;

use super::cell::Cell;
use super::field::{FieldOrigin, Object};
use super::holdings::Holdings;
use super::objects::{CM_ID, CQ, CTX, MR, OWNER, PD, QP, SRQ};
use super::row::{Decoder, Row};
use super::threads::Threads;
use crate::error::{Cause, Result};
use crate::host::Facts;
use crate::rdma::device::Device;
use crate::rdma::uapi::attr;
use crate::rdma::{DumpRequest, Kernel};

/// A kind of object that has owners, and where it is counted.
struct Owned {
    object: &'static Object,
    count: fn(&mut Holdings) -> &mut Option<u64>,
}

static OWNED: [Owned; 7] = [
    Owned { object: &PD, count: |held| &mut held.pd },
    Owned { object: &CQ, count: |held| &mut held.cq },
    Owned { object: &QP, count: |held| &mut held.qp },
    Owned { object: &CM_ID, count: |held| &mut held.cm_id },
    Owned { object: &MR, count: |held| &mut held.mr },
    Owned { object: &CTX, count: |held| &mut held.ctx },
    Owned { object: &SRQ, count: |held| &mut held.srq },
];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    Process(u32),
    Module(Vec<u8>),
    /// Its process has died, or is in another pid namespace.
    Nobody,
}

pub type Owners = BTreeMap<Owner, Holdings>;

impl Owner {
    /// The `comm` of a process is left for the caller to look up.
    pub fn row(&self, holdings: &Holdings) -> Row<'_> {
        let mut row = Row::new(&OWNER, |field| match (field.origin, self) {
            (FieldOrigin::Holdings(count), _) => count(holdings).map_or(Cell::Absent, Cell::Number),
            (FieldOrigin::Attribute(attr::PID) | FieldOrigin::Process, &Self::Process(pid)) => {
                Cell::number(pid)
            }
            (FieldOrigin::Attribute(attr::KERN_NAME), Self::Module(name)) => Cell::Module(name),
            _ => Cell::Absent,
        });
        row.pid = if let Self::Process(pid) = *self { Some(pid) } else { None };
        row
    }
}

/// All that each owner holds of a device, of the kinds that the kernel can list.
pub fn tally(
    kernel: &mut Kernel,
    facts: &dyn Facts,
    device: &Device,
    details: bool,
) -> Result<Owners> {
    let (mut owners, mut threads) = (Owners::new(), Threads::new(facts));
    let mut listed = Vec::new();
    for Owned { object, count } in &OWNED {
        let (length, odp) = (object.column(attr::MRLEN), object.column(attr::DRIVER));
        let counted = each_owned(kernel, &mut threads, device, object, details, |owner, row| {
            let held = owners.entry(owner).or_default();
            *count(held).get_or_insert(0) += 1;
            held.bytes = held.bytes.saturating_add(registered(row.cell(length), row.cell(odp)));
        });
        match counted {
            Ok(()) => listed.push(count),
            // A kernel that cannot list even the first kind has nothing to show.
            Err(error) if error.cause() == Cause::Unsupported && !listed.is_empty() => {}
            Err(error) => return Err(error),
        }
    }
    for held in owners.values_mut() {
        listed.iter().for_each(|count| _ = count(held).get_or_insert(0));
    }
    Ok(owners)
}

/// How many objects each owner holds, of the kind that a summary calls `name`.
/// Some kinds have no owners.
pub fn count(
    kernel: &mut Kernel,
    facts: &dyn Facts,
    device: &Device,
    name: &[u8],
) -> Result<BTreeMap<Owner, u64>> {
    let mut counts = BTreeMap::new();
    if let Some(owned) = OWNED.iter().find(|owned| owned.object.name.as_bytes() == name) {
        each_owned(kernel, &mut Threads::new(facts), device, owned.object, false, |owner, _| {
            *counts.entry(owner).or_default() += 1;
        })?;
    }
    Ok(counts)
}

fn each_owned(
    kernel: &mut Kernel,
    threads: &mut Threads,
    device: &Device,
    object: &'static Object,
    details: bool,
    mut visit: impl FnMut(Owner, &Row),
) -> Result {
    let table = object.table().ok_or_else(|| failure!("{} cannot be dumped", object.help))?;
    let (decoder, module) = (Decoder::new(object, false), object.column(attr::KERN_NAME));
    kernel.dump(DumpRequest::new(table, device, details), &mut |entry| {
        decoder.decode(entry, |row| {
            let owner = match (row.pid, row.cell(module)) {
                // The kernel names the thread that made the object.
                (Some(thread), _) => Owner::Process(threads.process(thread)),
                (None, Cell::Module(name)) => Owner::Module(name.to_vec()),
                (None, _) => Owner::Nobody,
            };
            visit(owner, row);
            Ok(())
        })
    })
}

/// An implicit ODP region spans the address space and registers none of it.
fn registered(length: &Cell, odp: &Cell) -> u64 {
    match (length, odp) {
        (Cell::Number(u64::MAX), _) | (_, Cell::Text(b"implicit")) => 0,
        (&Cell::Number(length), _) => length,
        _ => 0,
    }
}
