//! A cursor over the words of a command.

use std::cell::RefCell;

use super::dialect::{Dialect, Tool};
use crate::error::{Error, Result};
use crate::rdma::selector::Selector;
use crate::text::Inert;

/// Stands for the word that is being completed. No real argument holds a zero byte.
pub const CURSOR: &[u8] = b"\0";

/// What a parser would have taken at the [`CURSOR`].
#[derive(Clone, Copy)]
pub enum Offer {
    Keyword(&'static str),
    /// The value of this keyword.
    Value(&'static str),
    BareDevice,
}

/// Where several keywords fit a word, the first wins.
#[derive(Clone, Default)]
pub struct Words<'a> {
    rest: &'a [Vec<u8>],
    pub dialect: Dialect,
    /// As in a settings file.
    pub ignores_case: bool,
    pub offers: Option<&'a RefCell<Vec<Offer>>>,
    pub bare_device: Option<BareDevice<'a>>,
}

/// A word that is no keyword, and stands where a device may. Only the machine can tell it from a typo.
#[derive(Clone)]
pub struct BareDevice<'a> {
    pub word: &'a [u8],
    /// What is wrong with the line if the word is no device.
    pub typo: Error,
}

impl<'a> Words<'a> {
    pub fn new(rest: &'a [Vec<u8>], dialect: Dialect) -> Self {
        Self { rest, dialect, ..Self::default() }
    }

    fn offer(&self, offer: Offer) {
        if let (Some(offers), [word]) = (self.offers, self.rest)
            && word == CURSOR
        {
            offers.borrow_mut().push(offer);
        }
    }

    pub fn rest(&self) -> &'a [Vec<u8>] {
        self.rest
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn skip(&mut self) {
        self.rest.split_off_first();
    }

    pub fn take_rest(&mut self) -> &'a [Vec<u8>] {
        std::mem::take(&mut self.rest)
    }

    /// Takes this many words from the end, or none if there are fewer.
    pub fn take_last(&mut self, count: usize) -> &'a [Vec<u8>] {
        let start = self.rest.len().checked_sub(count);
        start.and_then(|start| self.rest.split_off(start..)).unwrap_or_default()
    }

    pub fn is_next(&self, keyword: &'static str) -> bool {
        self.is_next_for(self.dialect.command, keyword)
    }

    /// As this tool would read the next word.
    pub fn is_next_for(&self, tool: Tool, keyword: &'static str) -> bool {
        self.offer(Offer::Keyword(keyword));
        self.rest.first().is_some_and(|word| {
            tool.accepts(word, keyword)
                || self.ignores_case && word.eq_ignore_ascii_case(keyword.as_bytes())
        })
    }

    /// Takes `keyword` if it is next.
    pub fn take(&mut self, keyword: &'static str) -> bool {
        self.take_any(&[keyword]).is_some()
    }

    /// Takes whichever of `keywords` is next, if any.
    pub fn take_any(&mut self, keywords: &[&'static str]) -> Option<&'static str> {
        keywords.iter().copied().find(|keyword| self.is_next(keyword)).inspect(|_| self.skip())
    }

    /// Takes one of `keywords`, which must be next.
    pub fn keyword(&mut self, keywords: &[&'static str]) -> Result<&'static str> {
        self.take_any(keywords).ok_or_else(|| self.expected(keywords))
    }

    /// Takes `keyword`, which must be next.
    pub fn require(&mut self, keyword: &'static str) -> Result {
        self.keyword(&[keyword]).map(drop)
    }

    /// Like [`Self::keyword`], but at the end of the line and before a device it is `show`.
    pub fn command(&mut self, keywords: &[&'static str]) -> Result<&'static str> {
        match self.take_any(keywords) {
            None if self.is_empty() => Ok("show"),
            None => self.expect_bare_device(keywords).map(|()| "show"),
            Some(keyword) => Ok(keyword),
        }
    }

    /// Like [`Self::keyword`], for values that `rdma` does not abbreviate either.
    pub fn whole_keyword(&mut self, keywords: &[&'static str]) -> Result<&'static str> {
        let found = keywords.iter().copied().find(|it| self.is_next_for(Tool::Frmr, it));
        found.inspect(|_| self.skip()).ok_or_else(|| self.expected(keywords))
    }

    /// `on | off`
    pub fn switch(&mut self) -> Result<bool> {
        Ok(self.whole_keyword(&["on", "off"])? == "on")
    }

    /// The error for a next word that is none of `keywords`.
    pub fn expected(&self, keywords: &[&str]) -> Error {
        let list = keywords.join(", ");
        match self.rest.first() {
            Some(word) => {
                usage!("unknown word '{}'; the words that fit here are {list}", Inert(word))
            }
            None => usage!("the line ends too soon; the words that fit next are {list}"),
        }
    }

    /// The word after `keyword`, which has been taken.
    pub fn value(&mut self, keyword: &'static str) -> Result<&'a [u8]> {
        self.offer(Offer::Value(keyword));
        let value = self.rest.split_off_first().map(Vec::as_slice);
        value.ok_or_else(|| usage!("'{keyword}' needs a value after it"))
    }

    /// `[[dev] DEV]`, at the end of the line.
    pub fn optional_device(&mut self) -> Result<Option<Selector>> {
        let mut device = None;
        if !self.is_empty() {
            self.keyword_or_device(&["dev"], &mut device)?;
        }
        Ok(device)
    }

    /// Takes one of `keywords`. For `[dev] DEV`, it also fills in the `device`, and gives `dev`.
    pub fn keyword_or_device(
        &mut self,
        keywords: &[&'static str],
        device: &mut Option<Selector>,
    ) -> Result<&'static str> {
        let keyword = match self.take_any(keywords) {
            Some(keyword) => keyword,
            None if device.is_some() => return Err(self.expected(keywords)),
            None => self.expect_bare_device(keywords).map(|()| "dev")?,
        };
        if keyword == "dev" {
            *device = Some(self.device(device.take())?);
        }
        Ok(keyword)
    }

    /// Notes that the next word, which is none of `keywords`, is to be taken for a device.
    pub fn expect_bare_device(&mut self, keywords: &[&str]) -> Result {
        self.offer(Offer::BareDevice);
        let typo = self.expected(keywords);
        match self.rest.first() {
            Some(word) if self.dialect.program == Tool::Frmr && word != CURSOR => {
                self.bare_device.get_or_insert(BareDevice { word, typo });
                Ok(())
            }
            _ => Err(typo),
        }
    }

    /// A line that is wrong after a bare device may be wrong at that word already.
    pub fn with_both_readings(&self, error: Error) -> Error {
        match &self.bare_device {
            Some(BareDevice { word, typo }) => {
                usage!("{typo}. If '{}' is a device: {error}", Inert(word))
            }
            None => error,
        }
    }

    /// The `DEV` after `dev`. A line may have it once, so there must be no `earlier` one.
    pub fn device(&mut self, earlier: Option<Selector>) -> Result<Selector> {
        let word = self.value("dev")?;
        match (self.dialect.program, earlier) {
            (Tool::Rdma, Some(_)) => Err(usage!("the device is given twice")),
            (Tool::Rdma, None) => Ok(Selector::only_a_name(word)),
            (Tool::Frmr, Some(_)) => Err(usage!(
                "the device is given twice; for several, write 'pf', 'all' or a glob such as 'mlx5_*'"
            )),
            (Tool::Frmr, None) if self.ignores_case => Ok(Selector::in_settings(word)),
            (Tool::Frmr, None) => Ok(Selector::new(word)),
        }
    }

    /// For a change, with the `device` that its line has.
    pub fn check_is_named(&self, device: Option<&Selector>) -> Result {
        if device.is_none() && self.dialect.program == Tool::Rdma {
            return Err(usage!(
                "under the name rdma, a change needs 'dev' and the name of a device"
            ));
        }
        Ok(())
    }

    pub fn end(&self) -> Result {
        match self.rest.first() {
            Some(word) => Err(usage!("unexpected '{}' after the end of the command", Inert(word))),
            None => Ok(()),
        }
    }
}
