//! Patterns for the names of devices.

/// The shell's `*`, `?` and `[...]`. Only the last `*` is ever retried, so the time is bounded.
pub fn matches(mut pattern: &[u8], mut name: &[u8]) -> bool {
    let mut retry = None;
    loop {
        if let [b'*', rest @ ..] = pattern {
            pattern = rest;
            retry = Some((pattern, name));
        } else if let [byte, name_rest @ ..] = name
            && let Some(pattern_rest) = match_byte(pattern, *byte)
        {
            (pattern, name) = (pattern_rest, name_rest);
        } else if pattern.is_empty() && name.is_empty() {
            return true;
        } else if let Some((after_star, [_, rest @ ..])) = retry {
            (pattern, name) = (after_star, rest);
            retry = Some((pattern, name));
        } else {
            return false;
        }
    }
}

/// The rest of `pattern`, if its first element matches `byte`.
fn match_byte(pattern: &[u8], byte: u8) -> Option<&[u8]> {
    let (negated, mut class) = match pattern {
        [b'[', b'!' | b'^', class @ ..] => (true, class),
        [b'[', class @ ..] => (false, class),
        [first, rest @ ..] => return (*first == b'?' || *first == byte).then_some(rest),
        [] => return None,
    };
    let mut found = false;
    loop {
        let (low, high, rest) = match class {
            [] => return None,
            [b']', rest @ ..] => return (found != negated).then_some(rest),
            [low, b'-', high, rest @ ..] if *high != b']' => (*low, *high, rest),
            [only, rest @ ..] => (*only, *only, rest),
        };
        found |= (low..=high).contains(&byte);
        class = rest;
    }
}
