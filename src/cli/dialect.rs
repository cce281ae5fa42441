//! How far a command line is `rdma`'s.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tool {
    #[default]
    Frmr,
    Rdma,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Dialect {
    /// The name that the program was started under. Under `rdma`, a `DEV` is a device's name and
    /// nothing else, it needs `dev` before it, and a change must have one.
    pub program: Tool,
    /// Whose command it is. Those of `rdma` take any prefix of a keyword, and print only what
    /// `rdma` prints. frmr's own take whole words, so that a new keyword never breaks a script.
    pub command: Tool,
}

impl Tool {
    /// Whether this tool takes `word` for `keyword`.
    pub fn accepts(self, word: &[u8], keyword: &str) -> bool {
        match self {
            Self::Frmr => keyword.as_bytes() == word,
            Self::Rdma => !word.is_empty() && keyword.as_bytes().starts_with(word),
        }
    }
}
