//! The words of a listing: an object, its devices and its filters.

use crate::cli::{Flag, Options, Spelling, Words, quantity};
use crate::error::{Error, Result};
use crate::listing::field::{Layout, Object, Source};
use crate::listing::filter::Filter;
use crate::listing::objects::{DUMPED, OWNER, POOLS, SUMMARY};
use crate::listing::printer::Style;
use crate::rdma::selector::Selector;
use crate::text::{Inert, add_to_list, cut};

/// `rdma` does not filter by these, so a prefix means one of them only if it means nothing else.
const NEW_FILTERS: [&str; 4] = ["comm", "counter", "process", "unsafe_global_rkey"];

pub struct Listing {
    pub object: &'static Object,
    pub device: Selector,
    /// `Some(0)` for the objects that are on no port.
    pub port: Option<u32>,
    pub filter: Filter,
    pub as_rdma: bool,
    /// The one word after `resource show`. If a device has this name, its summary is meant.
    pub lone_word: Option<Vec<u8>>,
}

impl Listing {
    pub fn is_raw(&self, options: &Options) -> bool {
        options.has(Flag::Raw) && self.object.table().is_some_and(|it| it.raw_command.is_some())
    }

    pub fn style(&self, options: &Options) -> Style {
        Style { raw: self.is_raw(options), as_rdma: self.as_rdma, ..Style::new(options) }
    }

    pub fn check(&self, options: &Options) -> Result {
        let by_id = usize::from(self.filter.single_id(self.object).is_some());
        if self.is_raw(options) && self.filter.len() > by_id {
            let id = self.object.fields.first().map_or("", |field| field.name);
            return Err(usage!(
                "a raw dump has no fields to filter by; it takes a device and one {id}"
            ));
        }
        Ok(())
    }

    /// The error for a lone word that turned out to name no device either.
    pub fn unknown_word(&self, devices: &[u8]) -> Error {
        let words = [self.device.0.clone()];
        let error = Words::new(&words, Spelling::RDMA)
            .expected(&mut DUMPED.iter().map(|object| rdma_name(object)));
        usage!(
            "{error}, or a device: {}",
            Inert(if devices.is_empty() { b"there are none" } else { devices })
        )
    }
}

pub fn objects() -> impl Iterator<Item = &'static Object> {
    DUMPED.iter().rev().copied().chain([&SUMMARY, &OWNER])
}

fn rdma_name(object: &Object) -> &'static str {
    if matches!(object.source, Source::Pools) { "frmr_pools" } else { object.name }
}

/// Takes the name of an object, if one is next.
pub fn take_object(words: &mut Words) -> Option<&'static Object> {
    let mut named = DUMPED.iter().copied().find(|object| words.peek(rdma_name(object)).is_some());
    if named.is_none() {
        named = objects().find(|object| words.spelt(Spelling::WHOLE).peek(object.name).is_some());
    }
    named.inspect(|_| words.skip())
}

pub fn parse_show(words: &mut Words) -> Result<Listing> {
    if let Some(object) = take_object(words) {
        return parse_filters(words, object);
    }
    if !words.is_empty() && filter_words(&POOLS).all(|name| words.peek(name).is_none()) {
        return Err(
            words.expected(&mut objects().map(|object| object.name).chain(filter_words(&POOLS)))
        );
    }
    parse_filters(words, &POOLS)
}

pub fn parse_resource_show(words: &mut Words) -> Result<Listing> {
    let lone_word = match words.rest() {
        [word] => Some(word.clone()),
        _ => None,
    };
    let mut listing = match (take_object(words), &lone_word) {
        (Some(object), _) => parse_filters(words, object)?,
        (None, Some(device)) => {
            words.offer_value("dev");
            words.skip();
            Listing { device: Selector(device.clone()), ..parse_filters(words, &SUMMARY)? }
        }
        (None, None) if words.is_empty() || words.peek("dev").is_some() => {
            parse_filters(words, &SUMMARY)?
        }
        (None, None) => {
            return Err(words.expected(&mut DUMPED.iter().map(|object| rdma_name(object))));
        }
    };
    listing.lone_word = lone_word;
    Ok(listing)
}

/// `[DEV] [FIELD VALUE]...`, where `dev` may stand before `DEV` too.
pub fn parse_named(words: &mut Words, object: &'static Object) -> Result<Listing> {
    let mut device = None;
    let is_filter = filter_words(object).filter(|name| words.peek(name).is_some()).count() > 0;
    if words.rest().len() == 1 || !words.is_empty() && !is_filter {
        words.device_once(&mut device)?;
    }
    parse_rest(words, object, device)
}

/// `[dev DEV] [FIELD VALUE]...`
pub fn parse_filters(words: &mut Words, object: &'static Object) -> Result<Listing> {
    parse_rest(words, object, None)
}

fn parse_rest(
    words: &mut Words,
    object: &'static Object,
    mut device: Option<Selector>,
) -> Result<Listing> {
    let mut filter = Filter::default();
    while !words.is_empty() {
        let name = take_filter_word(words, object)?;
        match object.fields.iter().enumerate().find(|(_, field)| field.name == name) {
            Some((column, field)) => {
                filter.add(column, field, words.value(name)?, words.spelling.prefixes)?
            }
            None => words.device_once(&mut device)?,
        }
    }
    let mut device = device.unwrap_or_else(Selector::all);
    let port = if object.on_port() { take_port(&mut device)? } else { None };
    Ok(Listing { object, device, port, filter, as_rdma: words.spelling.prefixes, lone_word: None })
}

/// Takes the port off `DEV/PORT`.
pub fn take_port(link: &mut Selector) -> Result<Option<u32>> {
    let (name, number) = cut(&link.0, b'/');
    let port = match number {
        None | Some(b"") => None,
        Some(b"-") => Some(0),
        Some(number) => Some(quantity::count("the port", number, 1, u32::MAX.into())? as u32),
    };
    link.0.truncate(name.len());
    Ok(port)
}

fn filter_words(object: &Object) -> impl Iterator<Item = &'static str> {
    let count = usize::from(object.layout != Layout::Plain) + usize::from(object.on_port());
    let device_words = ["dev", "link"].into_iter().take(count);
    device_words.chain(object.fields.iter().map(|field| field.name))
}

fn take_filter_word(words: &mut Words, object: &Object) -> Result<&'static str> {
    let word = words.rest().first().map_or(&[][..], Vec::as_slice);
    let mut fitting: Vec<&str> = Vec::new();
    for name in filter_words(object) {
        if words.peek(name).is_some() {
            fitting.push(name);
        }
    }
    if fitting.len() > 1 {
        let is_whole = fitting.iter().any(|name| name.as_bytes() == word);
        fitting.retain(|name| {
            if is_whole { name.as_bytes() == word } else { !NEW_FILTERS.contains(name) }
        });
    }
    match *fitting {
        [] => Err(words.expected(&mut filter_words(object))),
        [name] => {
            words.skip();
            Ok(name)
        }
        _ => {
            let mut list = Vec::new();
            for name in fitting {
                add_to_list(&mut list, name.as_bytes());
            }
            Err(usage!("'{}' is ambiguous: it fits {}", Inert(word), Inert(&list)))
        }
    }
}
