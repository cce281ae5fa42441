//! frmr's parameters on the kernel's command line.

use crate::text::cut;

/// What follows `--` is for init. But systemd's conditions see `frmr.off` there too, and also in
/// single quotes, and frmr must agree with its units.
pub fn own(cmdline: &[u8]) -> Vec<Vec<u8>> {
    let words = words(cmdline);
    let for_kernel = words.iter().take_while(|word| *word != b"--");
    let mut own: Vec<_> = for_kernel.filter(|word| word.starts_with(b"frmr.")).cloned().collect();
    let is_off =
        |word: &Vec<u8>| cut(word, b'=').0.iter().filter(|&&byte| byte != b'\'').eq(b"frmr.off");
    if words.iter().any(is_off) {
        own.push(b"frmr.off".to_vec());
    }
    own
}

/// Double quotes hold spaces together.
fn words(cmdline: &[u8]) -> Vec<Vec<u8>> {
    let mut is_quoted = false;
    let words = cmdline.split(|&byte| {
        is_quoted ^= byte == b'"';
        byte == b'\n' || byte.is_ascii_whitespace() && !is_quoted
    });
    words.map(|word| word.iter().copied().filter(|&byte| byte != b'"').collect()).collect()
}
