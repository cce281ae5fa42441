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
    fn of(row: &Row, parents: &Parents, threads: &mut Threads) -> Self {
        if let Some(thread) = parents.thread_of(row) {
            return Self::Process(threads.process(thread));
        }
        match row.cell(row.object.column(attr::KERN_NAME)) {
            Cell::Module(name) => Self::Module(name.to_vec()),
            _ => Self::Nobody,
        }
    }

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

/// The kernel names no owner for an object whose thread has ended. It then belongs to the owner of
/// its protection domain or its context. This has a thread for each of those, by attribute and id.
#[derive(Default)]
pub struct Parents(BTreeMap<(u16, u64), u32>);

impl Parents {
    pub fn read(kernel: &mut Kernel, device: &Device) -> Result<Self> {
        let mut parents = Self::default();
        for (object, id) in [(&CTX, attr::CTXN), (&PD, attr::PDN)] {
            let dumped = each_row(kernel, device, object, false, &mut |row| {
                if let (&Cell::Number(number), Some(thread)) =
                    (row.cell(object.column(id)), parents.thread_of(row))
                {
                    parents.0.insert((id, number), thread);
                }
            });
            dumped.or_else(|error| {
                if error.cause() == Cause::Unsupported { Ok(()) } else { Err(error) }
            })?;
        }
        Ok(parents)
    }

    /// The thread that made the row's object, or else a thread of the same process.
    pub fn thread_of(&self, row: &Row) -> Option<u32> {
        let of_parent = |id| match *row.cell(row.object.column(id)) {
            Cell::Number(number) => self.0.get(&(id, number)).copied(),
            _ => None,
        };
        row.pid.or_else(|| of_parent(attr::PDN)).or_else(|| of_parent(attr::CTXN))
    }
}

/// All that each owner holds of a device, of the kinds that the kernel can list.
pub fn tally(
    kernel: &mut Kernel,
    facts: &dyn Facts,
    device: &Device,
    details: bool,
) -> Result<Owners> {
    let (mut threads, parents) = (Threads::new(facts), Parents::read(kernel, device)?);
    let (mut owners, mut listed) = (Owners::new(), Vec::new());
    for Owned { object, count } in &OWNED {
        let (length, odp) = (object.column(attr::MRLEN), object.column(attr::DRIVER));
        let counted = each_row(kernel, device, object, details, &mut |row| {
            let held = owners.entry(Owner::of(row, &parents, &mut threads)).or_default();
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
        // A context has no parent.
        let parents =
            if name == b"ctx" { Parents::default() } else { Parents::read(kernel, device)? };
        let mut threads = Threads::new(facts);
        each_row(kernel, device, owned.object, false, &mut |row| {
            *counts.entry(Owner::of(row, &parents, &mut threads)).or_default() += 1;
        })?;
    }
    Ok(counts)
}

fn each_row(
    kernel: &mut Kernel,
    device: &Device,
    object: &'static Object,
    details: bool,
    visit: &mut dyn FnMut(&Row),
) -> Result {
    let table = object.table().ok_or_else(|| failure!("{} cannot be dumped", object.help))?;
    let decoder = Decoder::new(object, false);
    kernel.dump(DumpRequest::new(table, device, details), &mut |entry| {
        decoder.decode(entry, |row| {
            visit(row);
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
