//! A JSON value, and its text on one line or indented.

use std::borrow::Cow;
use std::fmt::Display;

use crate::text::{Quoting, Tenths, Text, put};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Json {
    Null,
    Boolean(bool),
    Number(i128),
    Tenths(Tenths),
    /// Names from the kernel need not be UTF-8.
    String(Vec<u8>),
    Array(Vec<Json>),
    Object(JsonObject),
}

/// Its members print in the order in which they were added.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct JsonObject(Vec<(Cow<'static, str>, Json)>);

impl JsonObject {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn with(mut self, name: impl Into<Cow<'static, str>>, value: impl Into<Json>) -> Self {
        self.0.push((name.into(), value.into()));
        self
    }

    /// Appends the object and a line feed to `text`.
    pub fn put_line(self, text: &mut Vec<u8>, pretty: bool) {
        Json::Object(self).put(text, pretty.then_some(0));
        text.push(b'\n');
    }
}

impl Json {
    pub fn array(items: impl IntoIterator<Item: Into<Json>>) -> Self {
        Self::Array(items.into_iter().map(Into::into).collect())
    }

    /// A string with the text of `value`.
    pub fn text(value: impl Display) -> Self {
        Self::String(value.to_string().into_bytes())
    }

    /// `depth` is `None` for a document on one line.
    fn put(&self, text: &mut Vec<u8>, depth: Option<usize>) {
        match self {
            Self::Null => text.put("null"),
            Self::Boolean(value) => put!(text, "{value}"),
            Self::Number(number) => put!(text, "{number}"),
            Self::Tenths(number) => put!(text, "{number}"),
            Self::String(string) => {
                text.push(b'"');
                text.put_name(string, Quoting::Json);
                text.push(b'"');
            }
            Self::Array(items) => {
                text.push(b'[');
                put_items(text, depth, items.iter().map(|item| (None, item)));
                text.push(b']');
            }
            Self::Object(JsonObject(members)) => {
                text.push(b'{');
                put_items(text, depth, members.iter().map(|(name, value)| (Some(&**name), value)));
                text.push(b'}');
            }
        }
    }
}

fn put_items<'a>(
    text: &mut Vec<u8>,
    depth: Option<usize>,
    items: impl ExactSizeIterator<Item = (Option<&'a str>, &'a Json)>,
) {
    let inner = depth.map(|depth| depth + 1);
    let is_empty = items.len() == 0;
    for (position, (name, value)) in items.enumerate() {
        if position > 0 {
            text.push(b',');
        }
        put_indent(text, inner);
        if let Some(name) = name {
            put!(text, "\"{name}\":{}", if depth.is_some() { " " } else { "" });
        }
        value.put(text, inner);
    }
    if !is_empty {
        put_indent(text, depth);
    }
}

fn put_indent(text: &mut Vec<u8>, depth: Option<usize>) {
    if let Some(depth) = depth {
        put!(text, "\n{}", "    ".repeat(depth));
    }
}

impl From<bool> for Json {
    fn from(value: bool) -> Self {
        Self::Boolean(value)
    }
}

impl From<u32> for Json {
    fn from(number: u32) -> Self {
        Self::Number(number.into())
    }
}

impl From<u64> for Json {
    fn from(number: u64) -> Self {
        Self::Number(number.into())
    }
}

impl From<&[u8]> for Json {
    fn from(string: &[u8]) -> Self {
        Self::String(string.to_vec())
    }
}

impl From<&str> for Json {
    fn from(string: &str) -> Self {
        string.as_bytes().into()
    }
}

impl From<JsonObject> for Json {
    fn from(object: JsonObject) -> Self {
        Self::Object(object)
    }
}

impl<T: Into<Json>> From<Option<T>> for Json {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}
