//! The pins for regions that a person describes, as `COUNT SIZE[,FLAG]...`.

use super::pin::Pin;
use crate::cli::quantity;
use crate::error::Result;
use crate::rdma::access;
use crate::rdma::key::PoolKey;
use crate::text::{Inert, Size, cut, parts};

const HUGE_PAGE: u64 = 2 << 20;

pub fn parse(count: &[u8], description: &[u8], page: u64) -> Result<Pin> {
    let count = quantity::count("the count", count, 1, u32::MAX.into())?;
    let (size, words) = cut(description, b',');
    let size = quantity::size("the size", size, 1)?;
    let (mut flags, mut is_dmabuf, mut ats) = (0, false, 0);
    for word in words.into_iter().flat_map(|words| parts(words, b',')) {
        match access::by_name(word) {
            Some(flag) => flags |= flag,
            _ if word == b"dmabuf" => is_dmabuf = true,
            // The driver uses ATS for no other regions.
            _ if word == b"ats" => {
                (ats, is_dmabuf, flags) = (1, true, flags | access::RELAXED_ORDERING)
            }
            _ => {
                return Err(usage!(
                    "unknown flag '{}'; the flags that decide a region's pool are relaxed, \
                     unordered, odp, huge, dmabuf and ats",
                    Inert(word)
                ));
            }
        }
    }
    let is_odp = flags & access::ON_DEMAND != 0;
    let block = if is_odp && flags & access::HUGETLB != 0 { HUGE_PAGE } else { page };
    // At the worst alignment it touches one block more.
    let blocks = (size - 1).div_ceil(block) + 1;
    let key = PoolKey { blocks, access_flags: flags & access::ORDERING, ats, ..PoolKey::default() };
    // The driver maps ordinary memory in blocks of any size from a page up.
    let least_blocks = if is_odp || is_dmabuf { size.div_ceil(block) } else { 1 };
    let may_use_ats = is_dmabuf && flags & access::RELAXED_ORDERING != 0 && ats == 0;
    let hint = if may_use_ats { " (on a card with ATS, add the flag ats)" } else { "" };
    let note = format!("{count} regions of {}{hint}", Size(size));
    Ok(Pin { least_blocks, ..Pin::new(key, count, &note) })
}
