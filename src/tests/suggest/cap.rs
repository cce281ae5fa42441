//! What a cap leaves out.

use crate::suggest::cap::Cap;
use crate::suggest::pin::Pin;

use crate::rdma::key::PoolKey;

#[test]
fn spares_go_first_then_earlier_pins_and_the_binding_limit_decides_within_each() {
    let pin = |blocks, needed, earlier, count| Pin {
        needed,
        earlier,
        ..Pin::new(PoolKey { blocks, ..PoolKey::default() }, count, "")
    };
    // A handle's table has 8 bytes for each block.
    let pins = vec![pin(1, 200, 0, 300), pin(2, 0, 60, 60), pin(256, 100, 120, 150)];
    for (handles, bytes, expected) in [
        (510, u64::MAX, [300, 60, 150]),
        (393, u64::MAX, [210, 60, 123]),
        (380, u64::MAX, [200, 60, 120]),
        (340, u64::MAX, [200, 30, 110]),
        (300, u64::MAX, [200, 0, 100]),
        (150, u64::MAX, [100, 0, 50]),
        (u64::MAX, 1600 + 10 * 2048, [200, 0, 10]),
        (150, 1200, [150, 0, 0]),
    ] {
        let trimmed = Cap { handles, bytes }.trim(pins.clone());
        let counts = Vec::from_iter(trimmed.iter().map(|pin| pin.count));
        assert_eq!(counts, expected, "{handles} handles, {bytes} bytes");
    }
}
