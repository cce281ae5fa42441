//! Who holds the objects.

use std::ops::Deref;

use super::field::Object;
use super::objects::{OWNED, OWNER};
use super::row::{Cell, Decoder, Row};
use crate::error::Result;
use crate::host::{Fact, Facts};
use crate::rdma::device::Device;
use crate::rdma::uapi::attr;
use crate::rdma::{Kernel, Query};
use crate::room;
use crate::text::{Short, parse_digits};

/// Bounds the memory of a listing. With more threads than this, some are read again.
const MAX_CACHED_THREADS: usize = 4096;

/// One fact about each thread, read once. A thread's name has at most 15 bytes.
pub struct ThreadCache<'a> {
    facts: &'a dyn Facts,
    fact: fn(u32) -> Fact<'static>,
    /// In ascending order.
    threads: Vec<(u32, Option<Short>)>,
    /// Rows come in runs with one owner.
    last: usize,
}

impl<'a> ThreadCache<'a> {
    pub fn new(facts: &'a dyn Facts, fact: fn(u32) -> Fact<'static>) -> Self {
        Self { facts, fact, threads: Vec::new(), last: 0 }
    }

    #[inline(always)]
    pub fn get(&mut self, thread: u32) -> Option<&Short> {
        if !self.is_last(thread) {
            self.seek(thread);
        }
        self.threads.get(self.last)?.1.as_ref()
    }

    /// For a cache of [`Fact::Process`]. Without `/proc`, a thread stands for its process.
    pub fn process_of(&mut self, thread: u32) -> u32 {
        process_id(self.get(thread).map(Short::deref)).unwrap_or(thread)
    }

    #[inline(always)]
    fn is_last(&self, thread: u32) -> bool {
        matches!(self.threads.get(self.last), Some(&(cached, _)) if cached == thread)
    }

    #[inline(never)]
    fn seek(&mut self, thread: u32) {
        self.last = self.threads.partition_point(|&(cached, _)| cached < thread);
        if !self.is_last(thread) {
            if self.threads.len() == MAX_CACHED_THREADS {
                self.threads.clear();
                self.last = 0;
            }
            let fact = self.facts.look_up((self.fact)(thread));
            self.threads.insert(self.last, (thread, fact.and_then(|text| Short::new(&text))));
        }
    }
}

/// The id in a [`Fact::Process`].
pub fn process_id(fact: Option<&[u8]>) -> Option<u32> {
    parse_digits(fact?, 10).ok()?.try_into().ok()
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    Process(u32),
    Module(Vec<u8>),
    /// Its process has died, or is in another pid namespace.
    Nobody,
}

pub struct Totals {
    pub owner: Owner,
    pub amounts: Amounts,
}

/// A count for each of [`OWNED`], and then the bytes registered.
pub type Amounts = [u64; OWNED.len() + 1];

/// Where `owner` stands in `totals`, which are in the order of their owners.
#[inline(never)]
pub fn position(totals: &[Totals], owner: &Owner) -> Option<usize> {
    totals.binary_search_by(|it| it.owner.cmp(owner)).ok()
}

impl Owner {
    /// The `comm` of a process is left for the caller to fill in.
    pub fn row(&self, amounts: &Amounts) -> Row<'_> {
        let pid = if let Self::Process(pid) = *self { Some(pid) } else { None };
        let mut numbers = [pid.unwrap_or(0).into(); 11];
        let [_thread, _comm, middle @ .., _process] = &mut numbers;
        *middle = *amounts;
        let mut row = Row::of_numbers(&OWNER, &numbers);
        let [thread, comm, .., process, _] = &mut row.cells;
        *comm = if let Self::Module(name) = self { Cell::Module(name) } else { Cell::Absent };
        if pid.is_none() {
            (*thread, *process) = (Cell::Absent, Cell::Absent);
        }
        row.pid = pid;
        row
    }
}

/// The totals of one device, in the order of their owners.
pub struct Tally<'a> {
    pub totals: Vec<Totals>,
    /// While it counts, only this many are in order, and an owner may stand twice after them.
    sorted: usize,
    processes: ThreadCache<'a>,
}

impl<'a> Tally<'a> {
    pub fn new(facts: &'a dyn Facts) -> Self {
        Self { totals: Vec::new(), sorted: 0, processes: ThreadCache::new(facts, Fact::Process) }
    }

    /// Dumps these kinds of object, and adds them.
    pub fn count(
        &mut self,
        kernel: &mut Kernel,
        device: &Device,
        objects: &[&'static Object],
        details: bool,
    ) -> Result {
        for object in objects {
            let Some(table) = object.table() else { continue };
            let decoder = Decoder::new(object, false);
            kernel.dump(Query::new(table, device, details), &mut |entry| {
                decoder.decode(entry, &mut |row| self.add(row))
            })?;
        }
        self.sort()
    }

    fn sort(&mut self) -> Result {
        self.totals.sort_unstable_by(|a, b| a.owner.cmp(&b.owner));
        self.totals.dedup_by(|next, kept| {
            let is_same = next.owner.cmp(&kept.owner).is_eq();
            if is_same {
                for (amount, more) in kept.amounts.iter_mut().zip(&next.amounts) {
                    *amount = amount.saturating_add(*more);
                }
            }
            is_same
        });
        self.sorted = self.totals.len();
        room::ensure(self.sorted, 8 * size_of::<Totals>())
    }

    fn add(&mut self, row: &Row) -> Result {
        let owner = match (row.pid, row.cell(attr::KERN_NAME)) {
            // The kernel names the thread that made the object.
            (Some(thread), _) => Owner::Process(self.processes.process_of(thread)),
            (None, Cell::Module(name)) => Owner::Module(name.to_vec()),
            (None, _) => Owner::Nobody,
        };
        let sorted = self.totals.get(..self.sorted).unwrap_or_default();
        let position = position(sorted, &owner).unwrap_or(self.totals.len());
        if position == self.totals.len() {
            self.totals.push(Totals { owner, amounts: [0; _] });
        }
        let Some(totals) = self.totals.get_mut(position) else { return Ok(()) };
        let [counts @ .., bytes] = &mut totals.amounts;
        for (count, object) in counts.iter_mut().zip(&OWNED) {
            *count += u64::from(std::ptr::eq(*object, row.object));
        }
        // An implicit ODP region spans the address space and registers none of it.
        if let &Cell::Number(length) = row.cell(attr::MRLEN)
            && length != u64::MAX
            && !matches!(row.cell(attr::DRIVER), Cell::Text(mode) if mode == b"implicit")
        {
            *bytes = bytes.saturating_add(length);
        }
        // Sorting only when the list has doubled keeps the time near linear.
        if self.totals.len() > 2 * self.sorted { self.sort() } else { Ok(()) }
    }
}
