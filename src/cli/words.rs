//! A cursor over the words of a command.

use std::cell::RefCell;

use crate::error::{Error, Result};
use crate::rdma::selector::Selector;
use crate::text::{Inert, add_to_list};

/// How closely a word must match a keyword.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Spelling {
    pub prefixes: bool,
    pub any_case: bool,
}

impl Spelling {
    /// So that a new keyword never breaks a script.
    pub const WHOLE: Self = Self { prefixes: false, any_case: false };
    pub const RDMA: Self = Self { prefixes: true, any_case: false };

    pub fn fits(self, word: &[u8], keyword: &str) -> bool {
        let length = if self.prefixes { word.len().max(1) } else { keyword.len() };
        keyword.as_bytes().get(..length).is_some_and(|start| {
            if self.any_case { start.eq_ignore_ascii_case(word) } else { start == word }
        })
    }
}

/// Stands for the word that is being completed. No real argument holds a zero byte.
pub const CURSOR: &[u8] = b"\0";

/// What a parser would have taken at the [`CURSOR`].
#[derive(Clone, Copy)]
pub enum Offer {
    Keywords(&'static str),
    /// The value of this keyword.
    Value(&'static str),
}

/// Lists of keywords have spaces between them, and the first that fits wins.
#[derive(Clone, Copy)]
pub struct Words<'a> {
    rest: &'a [Vec<u8>],
    pub spelling: Spelling,
    pub offers: Option<&'a RefCell<Vec<Offer>>>,
}

impl<'a> Words<'a> {
    pub fn new(rest: &'a [Vec<u8>], spelling: Spelling) -> Self {
        Self { rest, spelling, offers: None }
    }

    pub fn spelt(&self, spelling: Spelling) -> Self {
        Self { spelling, ..*self }
    }

    #[inline(never)]
    pub fn offer_value(&self, keyword: &'static str) {
        self.offer(Offer::Value(keyword));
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

    #[inline(never)]
    pub fn skip(&mut self) {
        self.rest.split_off_first();
    }

    pub fn take_rest(&mut self) -> &'a [Vec<u8>] {
        std::mem::take(&mut self.rest)
    }

    /// Which of `keywords` is next, if any.
    #[inline(never)]
    pub fn peek(&self, keywords: &'static str) -> Option<&'static str> {
        self.offer(Offer::Keywords(keywords));
        let word = self.rest.first()?;
        keywords.split_ascii_whitespace().find(|keyword| self.spelling.fits(word, keyword))
    }

    #[inline(never)]
    pub fn take(&mut self, keywords: &'static str) -> Option<&'static str> {
        self.peek(keywords).inspect(|_| self.skip())
    }

    #[inline(never)]
    pub fn keyword(&mut self, keywords: &'static str) -> Result<&'static str> {
        self.take(keywords).ok_or_else(|| self.expected(&mut keywords.split_ascii_whitespace()))
    }

    /// Like [`Self::keyword`], where it does not matter which one it is.
    #[inline(never)]
    pub fn require(&mut self, keywords: &'static str) -> Result {
        self.keyword(keywords).map(drop)
    }

    /// Like [`Self::keyword`], but at the end of the line it is `show`.
    pub fn command(&mut self, keywords: &'static str) -> Result<&'static str> {
        if self.is_empty() { Ok("show") } else { self.keyword(keywords) }
    }

    pub fn keyword_in(
        &mut self,
        spelling: Spelling,
        keywords: &'static str,
    ) -> Result<&'static str> {
        self.spelt(spelling).keyword(keywords).inspect(|_| self.skip())
    }

    pub fn switch(&mut self) -> Result<bool> {
        Ok(self.keyword_in(Spelling::WHOLE, "on off")? == "on")
    }

    /// The error for a next word that is none of `keywords`.
    pub fn expected(&self, keywords: &mut dyn Iterator<Item = &str>) -> Error {
        let mut list = Vec::new();
        for keyword in keywords {
            add_to_list(&mut list, keyword.as_bytes());
        }
        match self.rest.first() {
            Some(word) => usage!(
                "unknown word '{}'; the words that fit here are {}",
                Inert(word),
                Inert(&list)
            ),
            None => usage!("the line ends too soon; the words that fit next are {}", Inert(&list)),
        }
    }

    #[inline(never)]
    pub fn value(&mut self, keyword: &'static str) -> Result<&'a [u8]> {
        self.offer_value(keyword);
        let value = self.rest.split_off_first().map(Vec::as_slice);
        value.ok_or_else(|| usage!("'{keyword}' needs a value after it"))
    }

    /// `[dev DEV]`
    pub fn device(&mut self) -> Result<Option<Selector>> {
        let mut device = None;
        if !self.is_empty() {
            self.require("dev")?;
            self.device_once(&mut device)?;
        }
        Ok(device)
    }

    /// The `DEV` after `dev`, which a line may have once.
    pub fn device_once(&mut self, device: &mut Option<Selector>) -> Result {
        let word = self.value("dev")?;
        if device.is_some() {
            return Err(usage!(
                "the device is given twice; for several, write 'pf', 'all' or a glob such as 'mlx5_*'"
            ));
        }
        let fits = |keyword| Spelling { prefixes: false, ..self.spelling }.fits(word, keyword);
        let word: &[u8] = if fits("all") {
            b"all"
        } else if fits("pf") {
            b"pf"
        } else {
            word
        };
        *device = Some(Selector(word.to_vec()));
        Ok(())
    }

    #[inline(never)]
    pub fn end(&self) -> Result {
        match self.rest.first() {
            Some(word) => Err(usage!("unexpected '{}' after the end of the command", Inert(word))),
            None => Ok(()),
        }
    }
}
