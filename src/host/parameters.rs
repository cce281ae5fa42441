//! frmr's parameters on the kernel's command line.

/// What follows `--` is for init.
pub fn own(cmdline: &[u8]) -> Vec<Vec<u8>> {
    let for_kernel = words(cmdline).into_iter().take_while(|word| word != b"--");
    for_kernel.filter(|word| word.starts_with(b"frmr.")).collect()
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
