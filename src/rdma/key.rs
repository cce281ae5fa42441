//! The properties that set one pool's handles apart from another's.

use std::cmp::Ordering;
use std::fmt;

use super::access;
use super::uapi::attr;
use crate::error::Result;
use crate::netlink::{Attributes, Builder, malformed};
use crate::text::{BadNumber, Inert, parse_number, parts};

/// The vendor key of mlx5's handles whose tables have entries of 16 bytes, and not of 8.
pub const VENDOR_KEY_KSM: u64 = 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PoolKey {
    pub vendor_key: u64,
    pub blocks: u64,
    pub access_flags: u32,
    pub ats: u8,
    /// Not 0 for regions with a PCIe processing hint. Netlink shows it, but cannot pin by it.
    pub kernel_vendor_key: u64,
}

impl PoolKey {
    /// A key that a user can pin.
    pub fn parse(word: &[u8]) -> Result<Self> {
        match Self::parse_any(word)? {
            key if key.has_kernel_key() => Err(usage!(
                "key '{}' has more than four parts: the fifth is the kernel vendor key, and netlink cannot name a pool that has one",
                Inert(word)
            )),
            key => Ok(key),
        }
    }

    /// `vendor_key:num_dma_blocks:access_flags:ats` in hexadecimal, and perhaps the
    /// kernel vendor key. Further parts must be 0.
    pub fn parse_any(word: &[u8]) -> Result<Self> {
        let shown = Inert(word);
        let mut parts = parts(word, b':');
        let mut part = |name: &str, max: u64| {
            let Some(part) = parts.next() else {
                return Err(usage!(
                    "key '{shown}' lacks {name}: write vendor_key:num_dma_blocks:access_flags:ats \
                     in hexadecimal, such as 0:1000:0:0"
                ));
            };
            match parse_number(part, 16) {
                Ok(number) if number <= max => Ok(number),
                Err(BadNumber::Malformed) => Err(usage!(
                    "key '{shown}': {name} '{}' is not a hexadecimal number",
                    Inert(part)
                )),
                _ => Err(usage!("key '{shown}': {name} is out of range; the most is {max:x}")),
            }
        };
        let key = Self {
            vendor_key: part("vendor_key", u64::MAX)?,
            blocks: part("num_dma_blocks", u64::MAX)?,
            access_flags: part("access_flags", u32::MAX.into())? as u32,
            ats: part("ats", 1)? as u8,
            kernel_vendor_key: if word.iter().filter(|&&byte| byte == b':').count() > 3 {
                part("kernel_vendor_key", u64::MAX)?
            } else {
                0
            },
        };
        if parts.any(|part| parse_number(part, 16) != Ok(0)) {
            return Err(usage!(
                "key '{shown}' has more than four parts; any further ones must be 0"
            ));
        }
        Ok(key)
    }

    pub fn decode(mut nest: Attributes) -> Result<Self> {
        let (mut vendor_key, mut blocks, mut access_flags, mut ats) = (None, None, None, None);
        let mut kernel_vendor_key = 0;
        while let Some(attribute) = nest.next()? {
            match attribute.kind {
                attr::KEY_ATS => ats = Some(attribute.u8()?),
                attr::KEY_ACCESS_FLAGS => access_flags = Some(attribute.u32()?),
                attr::KEY_VENDOR_KEY => vendor_key = Some(attribute.u64()?),
                attr::KEY_NUM_DMA_BLOCKS => blocks = Some(attribute.u64()?),
                attr::KEY_KERNEL_VENDOR_KEY => kernel_vendor_key = attribute.u64()?,
                _ => {}
            }
        }
        Ok(Self {
            vendor_key: vendor_key.ok_or_else(malformed)?,
            blocks: blocks.ok_or_else(malformed)?,
            access_flags: access_flags.ok_or_else(malformed)?,
            ats: ats.ok_or_else(malformed)?,
            kernel_vendor_key,
        })
    }

    pub fn encode(&self, request: &mut Builder) {
        request.nest(attr::POOL_KEY, |nest| {
            nest.attribute(attr::KEY_ATS, &[self.ats]);
            nest.u32(attr::KEY_ACCESS_FLAGS, self.flags_to_send());
            nest.attribute(attr::KEY_VENDOR_KEY, &self.vendor_key.to_ne_bytes());
            nest.attribute(attr::KEY_NUM_DMA_BLOCKS, &self.blocks.to_ne_bytes());
        });
    }

    /// The core wants local write beside these two flags, though it shows keys without it.
    pub fn flags_to_send(&self) -> u32 {
        if self.access_flags & (access::REMOTE_WRITE | access::REMOTE_ATOMIC) != 0 {
            self.access_flags | access::LOCAL_WRITE
        } else {
            self.access_flags
        }
    }

    /// An estimate of the memory that the card's table for one handle takes.
    pub fn table_bytes(&self) -> u64 {
        self.blocks.saturating_mul(if self.vendor_key == VENDOR_KEY_KSM { 16 } else { 8 })
    }

    /// The access flags that Linux 7.3 refuses.
    pub fn unknown_flags(&self) -> u32 {
        self.access_flags & !access::SUPPORTED
    }

    /// Such a card refuses the pin, and registers regions of this size outside the pools.
    pub fn is_too_large_for_old_cards(&self) -> bool {
        self.blocks >= 1 << 17 && self.vendor_key <= VENDOR_KEY_KSM
    }

    pub fn with_blocks(&self, blocks: u64) -> Self {
        Self { blocks, ..*self }
    }

    pub fn has_kernel_key(&self) -> bool {
        self.kernel_vendor_key != 0
    }

    /// The four parts that `rdma` shows, and that a user can name.
    pub fn public(self) -> Self {
        Self { kernel_vendor_key: 0, ..self }
    }

    /// The parts that neither the driver nor the kernel's loose matching alters.
    pub fn family(&self) -> (u64, u64, u8) {
        (self.kernel_vendor_key, self.vendor_key, self.ats)
    }
}

/// By family and then by size, so that the pools which may serve a key lie side by side.
impl Ord for PoolKey {
    fn cmp(&self, other: &Self) -> Ordering {
        let rank = |key: &Self| (key.family(), key.blocks, key.access_flags);
        rank(self).cmp(&rank(other))
    }
}

impl PartialOrd for PoolKey {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A kernel vendor key is the fifth part: without it two pools could read the same.
impl fmt::Display for PoolKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { vendor_key, blocks, access_flags, ats, kernel_vendor_key } = self;
        write!(f, "{vendor_key:x}:{blocks:x}:{access_flags:x}:{ats:x}")?;
        if self.has_kernel_key() {
            write!(f, ":{kernel_vendor_key:x}")?;
        }
        Ok(())
    }
}
