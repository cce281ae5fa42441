//! Looks words up in logarithmic time, for a twentieth of the code of a `HashMap`.

/// The positions that have been added under each word. It is a binary tree, in which the bits of
/// a word's hash choose the way, so it needs no balancing.
#[derive(Debug, Default)]
pub struct Index {
    word: Vec<u8>,
    /// Empty while the node has no word.
    positions: Vec<usize>,
    branches: [Option<Box<Index>>; 2],
}

impl Index {
    /// Adding a word's latest position again changes nothing.
    #[inline(never)]
    pub fn add(&mut self, word: &[u8], position: usize) {
        let (mut node, mut way) = (self, Way::to(word));
        while !node.positions.is_empty() && node.word != word {
            let [left, right] = &mut node.branches;
            node = if way.turns_right() { right } else { left }.get_or_insert_default();
        }
        if node.positions.is_empty() {
            node.word.extend_from_slice(word);
        }
        if node.positions.last() != Some(&position) {
            node.positions.push(position);
        }
    }

    /// In the order in which they were added.
    #[inline(never)]
    pub fn get(&self, word: &[u8]) -> &[usize] {
        let (mut node, mut way) = (self, Way::to(word));
        while node.word != word {
            let [left, right] = &node.branches;
            let Some(next) = (if way.turns_right() { right } else { left }) else { return &[] };
            node = next;
        }
        &node.positions
    }
}

struct Way(u64);

impl Way {
    fn to(word: &[u8]) -> Self {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        let mix = |hash: u64, &byte| (hash ^ u64::from(byte)).wrapping_mul(GOLDEN_RATIO);
        Self(word.iter().fold(1, mix))
    }

    /// From the highest bit down, since those are mixed best.
    fn turns_right(&mut self) -> bool {
        self.0 = self.0.rotate_left(1);
        self.0 & 1 != 0
    }
}

#[cfg(test)]
mod tests {
    use super::Index;

    fn depth(index: &Index) -> usize {
        1 + index.branches.iter().flatten().map(|branch| depth(branch)).max().unwrap_or(0)
    }

    #[test]
    fn each_word_has_its_own_positions_and_the_tree_stays_shallow() {
        let mut index = Index::default();
        assert_eq!(index.get(b""), [0; 0]);
        let word = |position: usize| format!("mlx5_{}", position % 4096).into_bytes();
        for position in 0..8192 {
            index.add(&word(position), position);
            index.add(&word(position), position);
        }
        for position in 0..4096 {
            assert_eq!(index.get(&word(position)), [position, position + 4096]);
        }
        assert_eq!(index.get(b"mlx5_4096"), [0; 0]);
        assert!(depth(&index) <= 24, "{}", depth(&index));
    }
}
