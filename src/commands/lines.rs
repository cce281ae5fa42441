//! Reads settings and batch files line by line.

use std::fmt;

use crate::cli::parse_settings_line;
use crate::cli::script::{Line, Splitter};
use crate::error::Result;
use crate::host::file::{Input, input_name};
use crate::tuning::settings::Settings;

pub const SETTINGS_LIMIT_MIB: u64 = 1;

/// `FILE:LINE`
pub struct Place<'a> {
    pub file: &'a [u8],
    pub line: u32,
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", input_name(self.file), self.line)
    }
}

pub struct Lines<'a> {
    file: &'a [u8],
    input: Input<'a>,
    splitter: Splitter,
    bytes: Vec<u8>,
    position: usize,
    has_more: bool,
}

impl<'a> Lines<'a> {
    pub fn open(file: &'a [u8], limit_mib: u64) -> Result<Self> {
        let input = Input::open(file, limit_mib)?;
        Ok(Self {
            file,
            input,
            splitter: Splitter::default(),
            bytes: Vec::new(),
            position: 0,
            has_more: true,
        })
    }

    pub fn next(&mut self) -> Result<Option<Line>> {
        loop {
            let place = Place { file: self.file, line: self.splitter.line_number() };
            if let Some(&byte) = self.bytes.get(self.position) {
                self.position += 1;
                if let Some(line) = self.splitter.push(byte).map_err(|error| error.at(&place))? {
                    return Ok(Some(line));
                }
            } else if self.has_more {
                self.bytes.clear();
                self.position = 0;
                self.has_more = self.input.read_more(&mut self.bytes)?;
                if !self.has_more {
                    self.bytes.push(b'\n');
                }
            } else {
                return self.splitter.finish().map(|()| None).map_err(|error| error.at(&place));
            }
        }
    }
}

/// Parses the whole file, and shows each line to `visit`.
pub fn read_settings(file: &[u8], visit: &mut dyn FnMut(Line)) -> Result<Settings> {
    let mut settings = Settings::default();
    let mut lines = Lines::open(file, SETTINGS_LIMIT_MIB)?;
    while let Some(line) = lines.next()? {
        if !line.words.is_empty() {
            let parsed = parse_settings_line(&line.words, line.number, &mut settings);
            parsed.map_err(|error| error.at(&Place { file, line: line.number }))?;
        }
        visit(line);
    }
    Ok(settings)
}
