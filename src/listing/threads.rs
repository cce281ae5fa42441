//! The names and processes of threads, each read once.

use std::collections::BTreeMap;

use crate::host::Facts;
use crate::text::InlineBytes;

/// Bounds the memory of a listing. With more threads than this, some are read again.
const MAX_CACHED_THREADS: usize = 4096;

pub struct Threads<'a> {
    facts: &'a dyn Facts,
    names: Cache<Option<InlineBytes>>,
    processes: Cache<u32>,
}

impl<'a> Threads<'a> {
    pub fn new(facts: &'a dyn Facts) -> Self {
        Self { facts, names: Cache(BTreeMap::new()), processes: Cache(BTreeMap::new()) }
    }

    pub fn name(&mut self, thread: u32) -> Option<InlineBytes> {
        self.names.get(thread, || InlineBytes::new(&self.facts.thread_name(thread)?))
    }

    /// Without `/proc`, a thread stands for its process.
    pub fn process(&mut self, thread: u32) -> u32 {
        self.processes.get(thread, || self.facts.process_of(thread).unwrap_or(thread))
    }
}

struct Cache<T>(BTreeMap<u32, T>);

impl<T: Copy> Cache<T> {
    fn get(&mut self, thread: u32, read: impl FnOnce() -> T) -> T {
        if let Some(&known) = self.0.get(&thread) {
            return known;
        }
        if self.0.len() == MAX_CACHED_THREADS {
            self.0.clear();
        }
        let value = read();
        self.0.insert(thread, value);
        value
    }
}
