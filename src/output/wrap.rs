//! Breaks sentences into lines for a console.

const WIDTH: usize = 79;

/// Breaks `text` at spaces. No name in it can make a line start like a command, with a space or
/// a `$`. A word that is too long sticks out.
pub fn wrap(text: &str) -> Vec<String> {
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
            Some(line) if line.len() + 1 + word.len() <= WIDTH => *line += &format!(" {word}"),
            _ => lines.push(word),
        }
    }
    lines
}
