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
    #[inline(always)]
    fn put(&mut self, text: &str) {
        append(self, text.as_bytes());
    }

    #[inline(never)]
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
        put_digits(self, number, 10);
    }

    fn put_hex(&mut self, number: u64) {
        put_digits(self, number, 16);
    }

    fn put_name(&mut self, name: &[u8], quoting: Quoting) {
        if is_plain(name) {
            append(self, name);
        } else {
            put_escaped(self, name, quoting);
        }
    }
}

/// Most pieces of text are a few bytes, for which `memcpy` takes long to get going.
#[cfg_attr(for_size, optimize(speed))]
#[inline(never)]
fn append(text: &mut Vec<u8>, bytes: &[u8]) {
    match *bytes {
        [] => {}
        [byte] => text.push(byte),
        _ => text.extend_from_slice(bytes),
    }
}

#[inline(never)]
fn put_digits(text: &mut Vec<u8>, mut number: u64, base: u64) {
    if number < 10 {
        return text.push(b'0' + number as u8);
    }
    let mut digits = [0; 20];
    let mut start = digits.len();
    for place in digits.iter_mut().rev() {
        let digit = (number % base) as u8;
        *place = digit + if digit < 10 { b'0' } else { b'a' - 10 };
        (number, start) = (number / base, start - 1);
        if number == 0 {
            break;
        }
    }
    append(text, digits.get(start..).unwrap_or_default());
}

/// Whether the name reads the same under every [`Quoting`].
#[cfg_attr(for_size, optimize(speed))]
#[inline(never)]
pub fn is_plain(name: &[u8]) -> bool {
    let (mut words, rest) = name.as_chunks();
    let mut word = match name.last_chunk() {
        Some(last) => u64::from_ne_bytes(*last),
        None => rest.iter().fold(each(b' '), |word, &byte| word << 8 | u64::from(byte)),
    };
    while is_plain_word(word) {
        let Some(next) = words.split_off_first() else { return true };
        word = u64::from_ne_bytes(*next);
    }
    false
}

/// Whether all eight bytes are printable ASCII, and none is a quote or a backslash.
#[inline(always)]
fn is_plain_word(word: u64) -> bool {
    // Each of these sets the top bit of some byte, if any byte is as its name says.
    let beyond_tilde = word | word.wrapping_add(each(1));
    let below_space = word.wrapping_sub(each(b' '));
    let equal_to = |byte| (word ^ each(byte)).wrapping_sub(each(1));
    (beyond_tilde | below_space | equal_to(b'"') | equal_to(b'\\')) & each(0x80) == 0
}

#[inline(always)]
const fn each(byte: u8) -> u64 {
    u64::from_ne_bytes([byte; 8])
}

/// Fewer than `N` bytes, which need no allocation. The last byte holds their length.
/// It is aligned so that it copies in whole words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(8))]
pub struct Short<const N: usize = 32>([u8; N]);

impl<const N: usize> Short<N> {
    #[inline]
    pub fn new(text: &[u8]) -> Option<Self> {
        let mut short = Self::default();
        let (length, bytes) = short.0.split_last_mut()?;
        bytes.get_mut(..text.len())?.copy_from_slice(text);
        *length = text.len() as u8;
        Some(short)
    }

    /// What follows the text means nothing.
    #[inline(always)]
    pub fn padded(&self) -> &[u8; N] {
        &self.0
    }
}

impl<const N: usize> Default for Short<N> {
    #[inline(always)]
    fn default() -> Self {
        Self([0; N])
    }
}

impl<const N: usize> Deref for Short<N> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        let length = self.0.last().map_or(0, |&length| usize::from(length));
        self.0.get(..length % N).unwrap_or_default()
    }
}

#[inline(never)]
fn put_escaped(text: &mut Vec<u8>, name: &[u8], quoting: Quoting) {
    let backslash = if quoting == Quoting::Plain { "\\" } else { "\\\\" };
    let put_bytes = |text: &mut Vec<u8>, bytes: &[u8]| {
        for &byte in bytes {
            put!(text, "{backslash}x{:02x}", u64::from(byte));
        }
    };
    for chunk in name.utf8_chunks() {
        for character in chunk.valid().chars() {
            let mut encoded = [0; 4];
            let encoded = character.encode_utf8(&mut encoded);
            match character {
                '"' | '\\' if quoting != Quoting::Plain => put!(text, "\\{encoded}"),
                _ if !steers_display(character) => text.put(encoded),
                _ if quoting == Quoting::Json => put!(text, "\\u{:04x}", u64::from(character)),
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
        text.utf8_chunks().try_for_each(|chunk| f.write_str(chunk.valid()))
    }
}

/// Adds an item to a list that commas separate.
pub fn add_to_list(list: &mut Vec<u8>, item: &[u8]) {
    if !list.is_empty() {
        list.put(", ");
    }
    list.extend_from_slice(item);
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
    let length = word.iter().position(|&byte| byte == separator).unwrap_or(word.len());
    (word.get(..length).unwrap_or(word), word.get(length + 1..))
}

/// The parts of `word` between its separators.
pub fn parts(word: &[u8], separator: u8) -> Parts<'_> {
    Parts { rest: Some(word), separator }
}

pub struct Parts<'a> {
    rest: Option<&'a [u8]>,
    separator: u8,
}

impl<'a> Iterator for Parts<'a> {
    type Item = &'a [u8];

    #[inline(never)]
    fn next(&mut self) -> Option<&'a [u8]> {
        let part;
        (part, self.rest) = cut(self.rest?, self.separator);
        Some(part)
    }
}

/// An amount of memory, such as `781 MiB` or `1.5 GiB`.
pub struct Size(pub u64);

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let power = self.0.max(1).ilog2() / 10;
        let unit =
            Inert(parts(b"B KiB MiB GiB TiB PiB EiB", b' ').nth(power as usize).unwrap_or(b""));
        let whole = self.0 >> (10 * power);
        match (self.0 >> (10 * power).saturating_sub(10)) % 1024 * 10 / 1024 {
            tenths @ 1.. if whole < 10 => write!(f, "{whole}.{tenths} {unit}"),
            _ => write!(f, "{whole} {unit}"),
        }
    }
}
