//! Numbers and untrusted names, to and from bytes.

use std::fmt;
use std::ops::Deref;

/// A growing line or page of output.
pub trait Text {
    fn put(&mut self, text: &str);
    fn put_format(&mut self, text: fmt::Arguments);
    fn put_decimal(&mut self, number: u64);
    /// Lower case, without `0x`.
    fn put_hex(&mut self, number: u64);
    fn put_name(&mut self, name: &[u8], quoting: Quoting);
}

/// Where a name is going. In every place, bytes that are not UTF-8 become `\xNN`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    /// Control characters become `\xNN` too.
    Plain,
    /// Inside a JSON string: control characters keep their value, as `\uNNNN`.
    Json,
    /// Inside a Prometheus label value: the plain form, with `\` and `"` escaped.
    Label,
}

/// Appends formatted text to a `Vec<u8>`.
macro_rules! put {
    ($text:expr, $($format:tt)*) => {
        $crate::text::Text::put_format($text, format_args!($($format)*))
    };
}
pub(crate) use put;

impl Text for Vec<u8> {
    fn put(&mut self, text: &str) {
        append(self, text.as_bytes());
    }

    fn put_format(&mut self, text: fmt::Arguments) {
        struct Appender<'a>(&'a mut Vec<u8>);
        impl fmt::Write for Appender<'_> {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                self.0.put(text);
                Ok(())
            }
        }
        // Nothing that we format can fail.
        let _ = fmt::write(&mut Appender(self), text);
    }

    fn put_decimal(&mut self, number: u64) {
        // Most counters are 0, and this spares them the formatter.
        if number < 10 { self.push(b'0' + number as u8) } else { put!(self, "{number}") }
    }

    fn put_hex(&mut self, number: u64) {
        put!(self, "{number:x}");
    }

    fn put_name(&mut self, name: &[u8], quoting: Quoting) {
        if is_plain(name) {
            self.extend_from_slice(name);
        } else {
            put_escaped(self, name, quoting);
        }
    }
}

/// Most pieces of a row are separators of one byte or none, which need no `memcpy`.
fn append(text: &mut Vec<u8>, bytes: &[u8]) {
    match *bytes {
        [] => {}
        [byte] => text.push(byte),
        _ => text.extend_from_slice(bytes),
    }
}

/// Whether the name reads the same under every [`Quoting`].
/// Looking at eight bytes at a time saves `statistic` 3% of its time.
#[cfg_attr(for_size, optimize(speed))]
fn is_plain(name: &[u8]) -> bool {
    let (words, rest) = name.as_chunks();
    for &word in words {
        if !is_plain_word(u64::from_ne_bytes(word)) {
            return false;
        }
    }
    is_plain_word(rest.iter().fold(each(b' '), |word, &byte| word << 8 | u64::from(byte)))
}

/// Whether all eight bytes are printable ASCII, and none is a quote or a backslash.
#[inline(always)]
fn is_plain_word(word: u64) -> bool {
    // Each of these sets the top bit of some byte, if any byte is as its name says.
    let beyond_tilde = word | word.wrapping_add(each(1));
    let below_space = word.wrapping_sub(each(b' '));
    let quote = (word ^ each(b'"')).wrapping_sub(each(1));
    let backslash = (word ^ each(b'\\')).wrapping_sub(each(1));
    (beyond_tilde | below_space | quote | backslash) & each(0x80) == 0
}

const fn each(byte: u8) -> u64 {
    u64::from_ne_bytes([byte; 8])
}

/// Fewer than `N` bytes, which need no allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InlineBytes<const N: usize = 32> {
    bytes: [u8; N],
    length: usize,
}

impl<const N: usize> InlineBytes<N> {
    pub fn new(text: &[u8]) -> Option<Self> {
        let mut bytes = [0; N];
        bytes.get_mut(..text.len())?.copy_from_slice(text);
        (text.len() < N).then_some(Self { bytes, length: text.len() })
    }
}

impl<const N: usize> Default for InlineBytes<N> {
    fn default() -> Self {
        Self { bytes: [0; N], length: 0 }
    }
}

impl<const N: usize> Deref for InlineBytes<N> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        self.bytes.split_at(self.length.min(N)).0
    }
}

fn put_escaped(text: &mut Vec<u8>, name: &[u8], quoting: Quoting) {
    let backslash = if quoting == Quoting::Plain { "\\" } else { "\\\\" };
    let put_bytes = |text: &mut Vec<u8>, bytes: &[u8]| {
        for &byte in bytes {
            put!(text, "{backslash}x{byte:02x}");
        }
    };
    for chunk in name.utf8_chunks() {
        for character in chunk.valid().chars() {
            let mut encoded = [0; 4];
            let encoded = character.encode_utf8(&mut encoded);
            match character {
                '"' | '\\' if quoting != Quoting::Plain => put!(text, "\\{encoded}"),
                _ if !steers_display(character) => text.put(encoded),
                _ if quoting == Quoting::Json => put!(text, "\\u{:04x}", u32::from(character)),
                _ => put_bytes(text, encoded.as_bytes()),
            }
        }
        put_bytes(text, chunk.invalid());
    }
}

/// Controls, and the Unicode characters that break a line or reverse its direction.
fn steers_display(character: char) -> bool {
    matches!(character,
        '\0'..='\x1f' | '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// A name from the user or the kernel, made safe to put in a message.
pub struct Inert<'a>(pub &'a [u8]);

impl fmt::Display for Inert<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut text = Vec::new();
        text.put_name(self.0, Quoting::Plain);
        f.write_str(&String::from_utf8_lossy(&text))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BadNumber {
    Malformed,
    TooLarge,
}

/// Digits and nothing else: no sign, space or separator.
pub fn parse_digits(digits: &[u8], base: u32) -> Result<u64, BadNumber> {
    let mut number = Some(0u64);
    for &digit in digits {
        let digit = char::from(digit).to_digit(base).ok_or(BadNumber::Malformed)?;
        number = number.and_then(|n| n.checked_mul(base.into())?.checked_add(digit.into()));
    }
    if digits.is_empty() {
        return Err(BadNumber::Malformed);
    }
    number.ok_or(BadNumber::TooLarge)
}

/// Hexadecimal after `0x`, and otherwise in `base`.
pub fn parse_number(word: &[u8], base: u32) -> Result<u64, BadNumber> {
    match word {
        [b'0', b'x' | b'X', digits @ ..] => parse_digits(digits, 16),
        digits => parse_digits(digits, base),
    }
}

/// What stands before the first `separator`, and after it if there is one.
pub fn cut(word: &[u8], separator: u8) -> (&[u8], Option<&[u8]>) {
    let mut halves = word.splitn(2, |&byte| byte == separator);
    (halves.next().unwrap_or(word), halves.next())
}

/// The parts of `word` between its separators.
pub fn parts(word: &[u8], separator: u8) -> impl Iterator<Item = &[u8]> {
    word.split(move |&byte| byte == separator)
}

/// An amount of memory, such as `781 MiB` or `1.5 GiB`.
pub struct Size(pub u64);

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (mut whole, mut rest, mut unit) = (self.0, 0, "B");
        for larger in ["KiB", "MiB", "GiB", "TiB", "PiB", "EiB"] {
            if whole >= 1024 {
                (whole, rest, unit) = (whole / 1024, whole % 1024, larger);
            }
        }
        match rest * 10 / 1024 {
            tenths @ 1.. if whole < 10 => write!(f, "{whole}.{tenths} {unit}"),
            _ => write!(f, "{whole} {unit}"),
        }
    }
}

/// A length of time, such as `89 us`, `36 ms` or `6.3 s`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Nanoseconds(pub u64);

impl fmt::Display for Nanoseconds {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 / 1_000_000 {
            0 => write!(f, "{} us", self.0 / 1000),
            milliseconds @ ..1000 => write!(f, "{milliseconds} ms"),
            milliseconds => write!(f, "{}.{} s", milliseconds / 1000, milliseconds % 1000 / 100),
        }
    }
}

/// A number with at most one decimal, such as `2.5` or `400`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tenths(pub u64);

impl Tenths {
    pub fn parse(word: &[u8]) -> Result<Self, BadNumber> {
        match cut(word, b'.') {
            (whole @ [_, ..], None) => parse_digits(&[whole, b"0"].concat(), 10).map(Self),
            (whole, Some(decimal @ [_])) => parse_digits(&[whole, decimal].concat(), 10).map(Self),
            _ => Err(BadNumber::Malformed),
        }
    }

    /// The number that starts a text such as `16.0 GT/s PCIe`. 0 stands for none.
    pub fn leading(text: &[u8]) -> Option<Self> {
        Self::parse(cut(text, b' ').0).ok().filter(|tenths| tenths.0 > 0)
    }
}

impl fmt::Display for Tenths {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.0 / 10, self.0 % 10) {
            (whole, 0) => write!(f, "{whole}"),
            (whole, decimal) => write!(f, "{whole}.{decimal}"),
        }
    }
}
