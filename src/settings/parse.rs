//! The words of `set`, on the command line and as a line of the settings file.

use super::statement::{Change, Clause, Origin, Statement};
use crate::cli::script::{Line, Lines};
use crate::cli::{Dialect, Tool, Words, quantity};
use crate::error::Result;
use crate::rdma::key::PoolKey;

const KEYWORDS: &[&str] = &["dev", "aging", "pinned"];

/// `[[dev] DEV] { aging DURATION | pinned KEY COUNT }...`
pub fn parse_set(words: &mut Words) -> Result<Statement> {
    let length = words.rest().len();
    parse_clauses(words, Origin::Command, length)
}

/// Each line of a file, with its statement unless it is empty or only a comment.
pub fn parse_file(
    path: &[u8],
    text: &[u8],
) -> impl Iterator<Item = Result<(Line, Option<Statement>)>> {
    Lines::new(path, text.iter().copied().map(Ok)).map(|line| {
        let line = line?;
        let parse = || parse_line(&line.texts(), path, Origin::Line(line.number));
        let statement = (!line.words.is_empty()).then(parse).transpose()?;
        Ok((line, statement))
    })
}

/// The line may be a whole command, pasted from a shell.
pub fn parse_line(line: &[Vec<u8>], path: &[u8], origin: Origin) -> Result<Statement> {
    let mut words = Words::new(line, Dialect::default());
    words.ignores_case = true;
    skip_command(&mut words)
        .and_then(|()| parse_clauses(&mut words, origin, line.len()))
        .map_err(|error| usage!("{}", origin.label(path, words.with_both_readings(error))))
}

/// `[frmr] [set]`, or `rdma resource set frmr_pools`.
fn skip_command(words: &mut Words) -> Result {
    if words.take_any(&["frmr", "rdma"]).is_some() && !words.is_next("set") {
        words.dialect.command = Tool::Rdma;
        return ["resource", "set", "frmr_pools"].into_iter().try_for_each(|it| words.require(it));
    }
    words.take("set");
    Ok(())
}

/// `length` is the number of words in the whole line.
fn parse_clauses(words: &mut Words, origin: Origin, length: usize) -> Result<Statement> {
    let (mut device, mut clauses) = (None, Vec::new());
    while clauses.is_empty() || !words.is_empty() {
        let word = length - words.rest().len();
        // No machine checks a file's words, so "5 mins" must not pass for a period and a device.
        if origin != Origin::Command && !clauses.is_empty() {
            words.clone().keyword(KEYWORDS)?;
        }
        match words.keyword_or_device(KEYWORDS, &mut device)? {
            "dev" => {}
            "aging" => clauses.push(Clause { change: parse_aging(words)?, word }),
            _ => clauses.push(Clause { change: parse_pin(words)?, word }),
        }
    }
    Ok(Statement { origin, device, clauses })
}

fn parse_aging(words: &mut Words) -> Result<Change> {
    Ok(Change::Aging { seconds: quantity::aging_period(number(words, "aging")?)? })
}

fn parse_pin(words: &mut Words) -> Result<Change> {
    let key = PoolKey::parse(words.value("pinned")?)?;
    let count = quantity::count("the count", number(words, "pinned KEY")?, 0, u32::MAX.into())?;
    Ok(Change::Pin { key, count: count as u32 })
}

/// `rdma` allows a plus sign.
fn number<'a>(words: &mut Words<'a>, keyword: &'static str) -> Result<&'a [u8]> {
    Ok(match words.value(keyword)? {
        [b'+', digits @ ..] if words.dialect.command == Tool::Rdma => digits,
        word => word,
    })
}
