//! The words of a listing: an object, its devices and its filters.

use crate::cli::{Dialect, Flag, Options, Tool, Words, quantity};
use crate::error::{Error, Result};
use crate::listing::field::{Layout, Object, RowSource};
use crate::listing::filter::Filter;
use crate::listing::objects::{DUMPED, POOLS, SHOWN, SUMMARY};
use crate::listing::style::Style;
use crate::rdma::device::Device;
use crate::rdma::selector::{self, Selector};
use crate::text::{Inert, cut};

/// `rdma` does not filter by these, so a prefix means one of them only if it means nothing else.
const NEW_FILTERS: [&str; 4] = ["comm", "counter", "process", "unsafe_global_rkey"];

pub struct Listing {
    pub object: &'static Object,
    pub device: Selector,
    /// `Some(0)` for the objects that are on no port.
    pub port: Option<u32>,
    pub filter: Filter,
    /// The one word after `resource show`. If a device has this name, its summary is meant.
    pub lone_word: Option<Vec<u8>>,
}

impl Listing {
    pub fn is_raw(&self, options: &Options) -> bool {
        options.has(Flag::Raw) && self.object.table().is_some_and(|it| it.raw_command.is_some())
    }

    pub fn style(&self, options: &Options) -> Style {
        Style { raw: self.is_raw(options), ..Style::new(options) }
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

    /// The object and the devices that are meant, for a listing with a [`Self::lone_word`].
    pub fn resolve(
        &self,
        word: &[u8],
        devices: &[Device],
    ) -> Result<(&'static Object, Vec<Device>)> {
        if let Some(named) = devices.iter().find(|device| *device.name == *word) {
            return Ok((&SUMMARY, vec![named.clone()]));
        }
        let meant = self.device.select(devices);
        if meant.is_empty() && !self.device.is_all() {
            return Err(self.unknown_word(devices));
        }
        Ok((self.object, meant.into_iter().cloned().collect()))
    }

    /// Why devices that exist gave no row, for a person.
    pub fn why_empty(&self, style: Style) -> String {
        if !self.filter.is_empty() {
            let may_hide =
                !style.driver_details() && self.object.table().is_some_and(|it| it.hides_entries);
            let hidden = if may_hide { "; -dd lists the driver's own too" } else { "" };
            format!("nothing matches the filter{hidden}")
        } else if matches!(self.object.source, RowSource::Pools) {
            "no pools: either nothing has registered memory yet, or the driver has no FRMR pools \
             (so far only mlx5 has)"
                .into()
        } else {
            format!("no {}", self.object.help)
        }
    }

    /// The error for a lone word that turned out to name no device either.
    fn unknown_word(&self, devices: &[Device]) -> Error {
        let error =
            expected_object(&Words::new(&[self.device.word().to_vec()], Dialect::default()));
        let names =
            if devices.is_empty() { "there are none".into() } else { selector::names(devices) };
        usage!("{error}, or a device: {names}")
    }
}

pub fn objects() -> impl Iterator<Item = &'static Object> {
    SHOWN.iter().copied()
}

fn rdma_name(object: &Object) -> &'static str {
    if matches!(object.source, RowSource::Pools) { "frmr_pools" } else { object.name }
}

fn expected_object(words: &Words) -> Error {
    words.expected(&DUMPED.map(rdma_name))
}

/// Takes the name of an object, if one is next.
pub fn take_object(words: &mut Words) -> Option<&'static Object> {
    let mut named = DUMPED.iter().copied().find(|object| words.is_next(rdma_name(object)));
    if named.is_none() {
        named = objects().find(|object| words.is_next_for(Tool::Frmr, object.name));
    }
    named.inspect(|_| words.skip())
}

pub fn parse_show(words: &mut Words) -> Result<Listing> {
    let object = take_object(words);
    if object.is_none() && !words.is_empty() && fitting_filter_words(words, &POOLS).is_empty() {
        let names = objects().map(|object| object.name).chain(filter_words(&POOLS));
        words.expect_bare_device(&Vec::from_iter(names))?;
    }
    parse_filters(words, object.unwrap_or(&POOLS))
}

pub fn parse_resource_show(words: &mut Words) -> Result<Listing> {
    let rest = words.rest();
    let object = take_object(words);
    if object.is_none() && rest.len() > 1 && !words.is_next("dev") {
        return Err(expected_object(words));
    }
    let mut listing =
        parse(words, object.unwrap_or(&SUMMARY), object.is_none() && rest.len() == 1)?;
    if let [word] = rest {
        listing.lone_word = Some(word.clone());
    }
    Ok(listing)
}

/// `[DEV] [FIELD VALUE]...`, where `dev` may stand before `DEV` too.
pub fn parse_named(words: &mut Words, object: &'static Object) -> Result<Listing> {
    let is_filter = !fitting_filter_words(words, object).is_empty();
    parse(words, object, words.rest().len() == 1 || !words.is_empty() && !is_filter)
}

/// `[dev DEV] [FIELD VALUE]...`
pub fn parse_filters(words: &mut Words, object: &'static Object) -> Result<Listing> {
    parse(words, object, false)
}

fn parse(words: &mut Words, object: &'static Object, starts_with_device: bool) -> Result<Listing> {
    let (tool, mut device, mut filter) = (words.dialect.command, None, Filter::default());
    if starts_with_device {
        device = Some(words.device(None)?);
    }
    while !words.is_empty() {
        let name = take_filter_word(words, object, device.is_none())?;
        match object.fields.iter().enumerate().find(|(_, field)| field.name == name) {
            Some((column, field)) => filter.add(column, field, words.value(name)?, tool)?,
            None => device = Some(words.device(device)?),
        }
    }
    let device = device.unwrap_or_else(Selector::all);
    let (device, port) = if object.on_port() { split_link(&device)? } else { (device, None) };
    Ok(Listing { object, device, port, filter, lone_word: None })
}

/// `DEV[/PORT]`
pub fn split_link(link: &Selector) -> Result<(Selector, Option<u32>)> {
    let (name, number) = cut(link.word(), b'/');
    let port = match number {
        None | Some(b"") => None,
        Some(b"-") => Some(0),
        Some(number) => Some(quantity::count("the port", number, 1, u32::MAX.into())? as u32),
    };
    Ok((link.with_word(name), port))
}

fn filter_words(object: &Object) -> impl Iterator<Item = &'static str> {
    let device = (object.layout != Layout::Plain).then_some("dev");
    let link = object.on_port().then_some("link");
    device.into_iter().chain(link).chain(object.fields.iter().map(|field| field.name))
}

fn fitting_filter_words(words: &Words, object: &Object) -> Vec<&'static str> {
    filter_words(object).filter(|name| words.is_next(name)).collect()
}

/// A whole name wins, and then a prefix of one that `rdma` has too.
fn take_filter_word(
    words: &mut Words,
    object: &Object,
    takes_device: bool,
) -> Result<&'static str> {
    let fitting = fitting_filter_words(words, object);
    let (Some(word), Some(&first)) = (words.rest().first(), fitting.first()) else {
        let keywords = Vec::from_iter(filter_words(object));
        return match takes_device && keywords.contains(&"dev") {
            true => words.expect_bare_device(&keywords).map(|()| "dev"),
            false => Err(words.expected(&keywords)),
        };
    };
    let whole = fitting.iter().copied().find(|name| name.as_bytes() == word);
    let of_rdma: Vec<_> = fitting.into_iter().filter(|name| !NEW_FILTERS.contains(name)).collect();
    let name = match (whole, of_rdma.as_slice()) {
        (Some(name), _) | (None, &[name]) => name,
        (None, []) => first,
        (None, rivals) => {
            return Err(usage!("'{}' is ambiguous: it fits {}", Inert(word), rivals.join(", ")));
        }
    };
    words.skip();
    Ok(name)
}
