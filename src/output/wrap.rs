//! Breaks sentences into lines for a console.

/// A line that fills the last of 80 columns is followed by an empty one on some consoles.
pub const CONSOLE_WIDTH: usize = 79;

/// Breaks `text` at spaces. No name in it can make a line start like a command, with a space or
/// a `$`. A word that is too long sticks out.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut words = Vec::<String>::new();
    for word in text.split(' ') {
        match words.last_mut() {
            Some(last) if word.is_empty() || word.starts_with('$') => *last += &format!(" {word}"),
            _ => words.push(word.to_string()),
        }
    }
    let mut lines = Vec::<String>::new();
    for word in words {
        match lines.last_mut() {
            Some(line) if line.len() + 1 + word.len() <= width => *line += &format!(" {word}"),
            _ => lines.push(word),
        }
    }
    lines
}
