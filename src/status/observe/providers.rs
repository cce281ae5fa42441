//! libibverbs needs a provider for each driver, and leaves out a device that has none.

use crate::host::Facts;
use crate::status::state::DeviceState;

const LIBRARY_DIRECTORIES: [&str; 5] = [
    "/usr/lib64",
    "/usr/lib/x86_64-linux-gnu",
    "/usr/lib/aarch64-linux-gnu",
    "/usr/lib/powerpc64le-linux-gnu",
    "/usr/lib",
];

pub fn find_missing(facts: &dyn Facts, devices: &mut [DeviceState]) {
    let has_library = |directory: &&str| facts.exists(&format!("{directory}/libibverbs.so.1"));
    let Some(directory) = LIBRARY_DIRECTORIES.into_iter().find(has_library) else { return };
    let [providers, settings] = [&format!("{directory}/libibverbs"), "/etc/libibverbs.d"]
        .map(|path| facts.directory(path).unwrap_or_default());
    let has =
        |names: &[Vec<u8>], start: String| names.iter().any(|it| it.starts_with(start.as_bytes()));
    for state in devices {
        state.missing_provider = state.card.driver().map(|it| it.name).filter(|name| {
            !has(&providers, format!("lib{name}-rdmav"))
                || !has(&settings, format!("{name}.driver"))
        });
    }
}
