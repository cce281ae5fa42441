//! The pins for regions that a person describes, as `COUNT SIZE[,FLAG]...`.

use super::pin::Pin;
use crate::cli::quantity;
use crate::error::Result;
use crate::rdma::access;
use crate::rdma::key::{PoolKey, VENDOR_KEY_KSM};
use crate::text::{Inert, Size, cut, parts};

/// The pages of the machine that will register the regions. `None` is left to be assumed.
#[derive(Clone, Copy)]
pub struct Pages {
    size: Option<u64>,
    huge_size: Option<u64>,
}

impl Pages {
    pub fn new(size: Option<u64>, huge_size: Option<u64>) -> Result<Self> {
        let pages = Self { size, huge_size };
        if pages.huge_size() <= pages.size() {
            return Err(usage!(
                "--huge-page-size must be larger than a page, which is {}",
                Size(pages.size())
            ));
        }
        Ok(pages)
    }

    pub fn size(self) -> u64 {
        self.size.unwrap_or_else(|| rustix::param::page_size() as u64)
    }

    /// On x86-64 and arm64, a huge page stands for one page full of 8-byte page table entries.
    fn huge_size(self) -> u64 {
        self.huge_size.unwrap_or_else(|| self.size() / 8 * self.size())
    }

    /// Which sizes the pins of `regions` rest on, and where each came from.
    pub fn comments(self, regions: &[Regions]) -> Vec<String> {
        let (size, huge_size) = (Size(self.size()), Size(self.huge_size()));
        let page = match self.size {
            Some(_) => format!("for pages of {size}, as given by --page-size"),
            None => format!("assumed pages of {size}; --page-size sets another size"),
        };
        let huge_page = uses_huge_pages(regions).then(|| match self.huge_size {
            Some(_) => format!("for huge pages of {huge_size}, as given by --huge-page-size"),
            None => format!("assumed huge pages of {huge_size}; --huge-page-size sets another"),
        });
        [page].into_iter().chain(huge_page).collect()
    }

    pub fn warning(self, regions: &[Regions]) -> Option<String> {
        (self.huge_size.is_some() && !uses_huge_pages(regions)).then(|| {
            "warning: --huge-page-size changes nothing: it is only for regions with odp,huge".into()
        })
    }
}

fn uses_huge_pages(regions: &[Regions]) -> bool {
    regions.iter().any(|it| it.memory == Memory::HugeOnDemand)
}

/// What lies behind a region, which decides how the driver cuts it into blocks.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Memory {
    Ordinary,
    OnDemand,
    HugeOnDemand,
    DmaBuf,
    DataDirect,
}

/// Some regions that are all alike.
pub struct Regions {
    count: u64,
    size: u64,
    memory: Memory,
    access_flags: u32,
    has_ats: bool,
}

impl Regions {
    pub fn parse(count: &[u8], description: &[u8]) -> Result<Self> {
        let count = quantity::count("the count", count, 1, u32::MAX.into())?;
        let (size, words) = cut(description, b',');
        let size = quantity::size("the size", size, 1)?;
        let (mut access_flags, mut is_dmabuf, mut is_direct, mut has_ats) =
            (0, false, false, false);
        for word in words.into_iter().flat_map(|words| parts(words, b',')) {
            match word.to_ascii_lowercase().as_slice() {
                b"dmabuf" => is_dmabuf = true,
                b"data-direct" => is_direct = true,
                b"ats" => has_ats = true,
                _ => {
                    access_flags |= access::by_name(word).ok_or_else(|| {
                        usage!(
                            "unknown flag '{}'; the flags that decide a region's pool are \
                             relaxed, unordered, odp, huge, dmabuf, data-direct and ats",
                            Inert(word)
                        )
                    })?
                }
            }
        }
        // The driver uses ATS only for dma-bufs that are relaxed or unordered.
        if has_ats && access_flags & access::ORDERING == 0 {
            access_flags |= access::RELAXED_ORDERING;
        }
        let memory = if is_direct {
            Memory::DataDirect
        } else if is_dmabuf || has_ats {
            Memory::DmaBuf
        } else if access_flags & access::ON_DEMAND == 0 {
            Memory::Ordinary
        } else if access_flags & access::HUGETLB == 0 {
            Memory::OnDemand
        } else {
            Memory::HugeOnDemand
        };
        Ok(Self { count, size, memory, access_flags, has_ats })
    }

    pub fn pin(&self, pages: Pages) -> Pin {
        let Self { count, size, memory, .. } = *self;
        let block = if memory == Memory::HugeOnDemand { pages.huge_size() } else { pages.size() };
        let (aligned, misaligned) = (size.div_ceil(block), (size - 1).div_ceil(block) + 1);
        let (least_blocks, blocks) = match memory {
            // The driver maps it in blocks of any size from a page up.
            Memory::Ordinary => (1, misaligned),
            Memory::OnDemand | Memory::HugeOnDemand | Memory::DmaBuf => (aligned, misaligned),
            // The driver refuses one that does not start on a page.
            Memory::DataDirect => (aligned, aligned),
        };
        let key = PoolKey {
            vendor_key: if memory == Memory::DataDirect { VENDOR_KEY_KSM } else { 0 },
            blocks,
            access_flags: self.access_flags & access::ORDERING,
            ats: self.has_ats.into(),
            ..PoolKey::default()
        };
        let is_dmabuf = matches!(memory, Memory::DmaBuf | Memory::DataDirect);
        let may_use_ats = is_dmabuf && key.access_flags != 0 && !self.has_ats;
        let hint = if may_use_ats { " (on a card with ATS, add the flag ats)" } else { "" };
        let note = format!("{count} regions of {}{hint}", Size(size));
        Pin { least_blocks, ..Pin::new(key, count, &note) }
    }

    /// About the flags that are ignored. One that another implies is not: it holds for the pin.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        const PAGING: u32 = access::ON_DEMAND | access::HUGETLB;
        let paging = match self.memory {
            Memory::Ordinary => Some(
                "it counts only with odp, and the pins for ordinary memory already cover pages \
                 of any size",
            ),
            Memory::DmaBuf | Memory::DataDirect => {
                Some("a dma-buf is always counted in pages of the ordinary size")
            }
            Memory::OnDemand | Memory::HugeOnDemand => None,
        };
        let dropped = (!(PAGING | access::ORDERING), "regions with and without it share a pool");
        paging.map(|why| (PAGING, why)).into_iter().chain([dropped]).filter_map(|(flags, why)| {
            let ignored = self.access_flags & flags;
            (ignored != 0).then(|| {
                format!(
                    "warning: '{}' changes nothing for the {} regions of {}: {why}",
                    access::names(ignored),
                    self.count,
                    Size(self.size)
                )
            })
        })
    }
}
