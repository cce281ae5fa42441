//! Network namespaces.

use std::fs::File;

use rustix::io::Errno;

use super::interface::Host;
use crate::error::{Result, Strerror};
use crate::text::{Inert, parse_digits};

/// A name from `ip netns`, the id of a process, or a path.
pub fn open_namespace(host: &dyn Host, word: &[u8]) -> Result<File> {
    let mut paths = if word.contains(&b'/') {
        vec![word.to_vec()]
    } else {
        vec![[b"/run/netns/", word].concat(), [b"/var/run/netns/", word].concat()]
    };
    if parse_digits(word, 10).is_ok() {
        paths.push([b"/proc/", word, b"/ns/net"].concat());
    }
    let mut opened = Err(Errno::NOENT);
    for path in paths {
        opened = opened.or_else(|_| host.open(&path));
    }
    opened.map_err(|errno| {
        failure!(
            "cannot open the network namespace '{}': {}; give a name from 'ip netns', or a pid",
            Inert(word),
            Strerror(errno)
        )
    })
}
