//! The items of a field that is a list.

use super::field::List;
use super::row::Cell;
use crate::rdma::question::each_counter;
use crate::text::Text;

/// Visits each item's name, and a counter's value.
pub fn each_item(list: List, cell: &Cell, visit: &mut dyn FnMut(&[u8], u64)) {
    match (list, cell) {
        (List::Capabilities(names), &Cell::Number(bits)) => {
            for bit in (0..u64::BITS).filter(|bit| bits >> bit & 1 != 0) {
                visit(names.name(bit.into()), 0);
            }
        }
        (_, Cell::Ranges(queue_pairs)) => queue_pairs.each(&mut |range| {
            let mut number = Vec::new();
            number.put_decimal(range.first);
            visit(&number, 0);
        }),
        // Decoding the row has seen this walk succeed.
        (_, &Cell::Counters(counters)) => drop(each_counter(counters, &mut |counter| {
            let is_item = match list {
                List::Enabled => counter.is_on == Some(true),
                List::Supported => counter.is_on.is_some(),
                _ => true,
            };
            if is_item {
                visit(counter.name, counter.value);
            }
        })),
        _ => {}
    }
}
