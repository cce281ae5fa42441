//! Random commands on overlapping pools, whichever pool the kernel picks and whichever flags
//! the driver keeps. No pool gets undersized handles, and no bystander's pin changes.

use std::collections::BTreeMap;

use crate::tests::sim::pools::{Pool, RELAXED_ORDERING, REMOTE_ATOMIC};
use crate::tests::support::*;

const SEEDS: u64 = 100;
const COMMANDS_PER_SEED: u32 = 25;

type State = BTreeMap<Key, Pool>;
type Wish = (Key, u32);

struct Trial {
    machine: Machine,
    random: Random,
    regions: Vec<Key>,
    /// The seed, and then each run.
    history: Vec<String>,
}

impl Trial {
    fn new(seed: u64) -> Self {
        let (machine, mut random) = (Machine::new([Device::cold(0)]), Random(seed));
        let kept_flags =
            random.pick(&[0, REMOTE_ATOMIC, RELAXED_ORDERING, REMOTE_ATOMIC | RELAXED_ORDERING]);
        let mut pools = machine.pools(0);
        (pools.random, pools.kept_flags) = (Random(!seed), kept_flags);
        drop(pools);
        Self {
            machine,
            random,
            regions: Vec::new(),
            history: vec![format!("seed {seed}, kept flags {kept_flags:x}")],
        }
    }

    fn key(&mut self) -> Key {
        let flags =
            self.random.pick(&[0, 0, 0, 1, 7, 8, 9, RELAXED_ORDERING, RELAXED_ORDERING | 9]);
        Key { blocks: 1 + self.random.below(24), flags, ..Key::default() }
    }

    /// Half of them are for a pool that exists.
    fn wish(&mut self) -> Wish {
        let pools = Vec::from_iter(self.state().into_keys().filter(|key| key.blocks > 0));
        let key = if pools.is_empty() || self.random.one_in(2) {
            self.key()
        } else {
            self.random.pick(&pools)
        };
        (key, self.random.pick(&[0, 1, 2, 5, 9, 300, 700]))
    }

    fn rewritten(&self, key: Key) -> Key {
        Key { flags: key.flags & self.machine.pools(0).kept_flags, ..key }
    }

    fn state(&self) -> State {
        self.machine.pools(0).all.clone()
    }

    /// Regions come and go, time passes, and the card may be nearly full.
    fn work(&mut self) {
        self.machine.pools(0).budget = None;
        for _ in 0..self.random.below(3) {
            let key = self.key();
            let key = self.rewritten(key);
            self.regions.push(self.machine.pools(0).register(key));
        }
        let mut pools = self.machine.pools(0);
        if self.random.one_in(4) {
            self.regions.drain(..).for_each(|pool| pools.deregister(pool));
        }
        pools.run_due_passes();
        if self.random.one_in(8) {
            pools.age();
        }
        pools.budget = self.random.one_in(6).then(|| pools.live() + self.random.below(400));
    }

    /// Gives the run, and the pools before and after it.
    fn run(&mut self, line: &str, file: &str) -> (Run, State, State) {
        let before = self.state();
        let run = if line.contains("FILE") {
            self.machine.run_with(line, file)
        } else {
            self.machine.run(line)
        };
        let pools =
            before.iter().map(|(key, pool)| format!("{key}={}/{} ", pool.held(), pool.pinned));
        self.history.push(format!("held/pinned: {}\n{file}{run}", String::from_iter(pools)));
        self.check(run.status <= 1 || line.contains("--check"), "the status");
        let undersized = self.machine.pools(0).undersized;
        self.check(undersized == 0, "undersized handles");
        (run, before, self.state())
    }

    #[track_caller]
    fn check(&self, holds: bool, what: &str) {
        let (seed, last_runs) = (&self.history[0], &self.history[self.history.len().max(3) - 2..]);
        assert!(holds, "{what}: {seed}\n{}\nnow: {}", last_runs.join("\n"), self.machine.pins(0));
    }

    /// The pools that a wish is for: its own if it has one, and else those that serve it.
    fn meant(&self, state: &State, key: Key) -> Vec<Key> {
        let key = self.rewritten(key);
        if state.contains_key(&key) { vec![key] } else { self.machine.pools(0).matching(key) }
    }

    fn check_pins(
        &self,
        wishes: &[Wish],
        (run, before, after): &(Run, State, State),
        may_unpin: bool,
    ) {
        // Several keys may lead to one pool, and a folded key alone lowers no pin.
        let sum_for = |pool: &Key| {
            let wishes = wishes.iter().filter(|wish| self.meant(after, wish.0).contains(pool));
            wishes.fold(None, |sum, wish| Some(sum.unwrap_or(0) + wish.1))
        };
        for (key, pool) in after {
            let was = before.get(key).map_or(0, |pool| pool.pinned);
            let is_allowed = pool.pinned == was
                || may_unpin && pool.pinned == 0
                || sum_for(key).is_some_and(|sum| pool.pinned <= sum);
            self.check(is_allowed, &format!("the bystander {key} has changed"));
            let is_named = |wish: &Wish| {
                self.rewritten(wish.0) == wish.0 && self.meant(after, wish.0).contains(key)
            };
            let may_fall = may_unpin || wishes.iter().any(is_named);
            self.check(pool.pinned >= was || may_fall, &format!("a folded key has lowered {key}"));
        }
        for &(key, count) in wishes.iter().filter(|wish| run.status == 0 && wish.1 > 0) {
            let holds =
                |pool: &Key| u64::from(after[pool].pinned).min(after[pool].held()) >= count.into();
            self.check(
                self.meant(after, key).iter().any(holds),
                &format!("exit 0 without the pin of {key}"),
            );
        }
    }

    fn set(&mut self) -> u8 {
        let (key, count) = self.wish();
        let outcome = self.run(&format!("set pinned {key} {count}"), "");
        self.check_pins(&[(key, count)], &outcome, false);
        self.check(
            outcome.0.status == 0 || pins(&outcome.1) == pins(&outcome.2),
            "a failed pin has stayed",
        );
        outcome.0.status
    }

    fn apply(&mut self) -> u8 {
        let wishes = BTreeMap::from_iter((0..=self.random.below(4)).map(|_| self.wish()));
        let wishes = Vec::from_iter(wishes);
        let file =
            String::from_iter(wishes.iter().map(|(key, count)| format!("pinned {key} {count}\n")));
        let prunes = self.random.one_in(3);
        let line = if prunes { "apply FILE --prune" } else { "apply FILE" };

        let (dry_run, ..) = self.run(&format!("{line} --dry-run"), &file);
        self.check(dry_run.changes().is_empty(), "a dry run has sent a change");
        let first = self.run(line, &file);
        self.check_pins(&wishes, &first, prunes);
        if first.0.status == 0 {
            let (second, before, after) = self.run(line, &file);
            self.check(pins(&before) == pins(&after), "a second run has changed a pin");
            self.check(second.stdout.is_empty(), "a second run has reported a change");
            self.check(second.status == 0, "a second run has failed");
            let (check, ..) = self.run(&format!("{line} --check"), &file);
            self.check(check.status == 0, "a check differs from what was applied");
        }
        first.0.status
    }

    fn flush(&mut self) -> u8 {
        let (run, before, after) = self.run("flush", "");
        self.check(pins(&before) == pins(&after), "flush has changed a pin");
        for (old, new) in before.iter().map(|(key, old)| (old, after[key])) {
            let floor = old.held().min(old.pinned.into()).max(old.in_use);
            self.check((floor..=old.held()).contains(&new.held()), "flush has gone below a pin");
            self.check(run.status == 1 || new.held() == floor, "exit 0 with handles left");
        }
        run.status
    }
}

fn pins(state: &State) -> Vec<Wish> {
    state.iter().map(|(key, pool)| (*key, pool.pinned)).filter(|pin| pin.1 > 0).collect()
}

fn try_commands(commands: &[fn(&mut Trial) -> u8]) {
    let mut statuses = [0; 2];
    for mut trial in (0..SEEDS).map(Trial::new) {
        for _ in 0..COMMANDS_PER_SEED {
            trial.work();
            let command = trial.random.pick(commands);
            statuses[usize::from(command(&mut trial))] += 1;
        }
    }
    // Refusing everything would be safe too.
    assert!(statuses.iter().all(|&count| count > SEEDS), "{statuses:?}");
}

#[test]
fn set_and_flush_are_safe_and_true() {
    try_commands(&[Trial::set, Trial::set, Trial::flush]);
}

#[test]
fn apply_is_safe_and_true() {
    try_commands(&[Trial::apply]);
}
