//! The pages of help that are about no single command.

use super::{COMMANDS, usage};
use crate::IS_FULL;
use crate::cli::{FLAGS, Flag, Flags, Tool};

pub const TERMS: &str = "\
handle  What the card needs for each memory region that a program registers.
        Creating one takes a firmware command, which is slow, so the kernel
        keeps the handles of freed regions and uses them again.
pool    The handles of one device that suit regions of one size and kind.
        'frmr show' lists each pool, with its idle handles under 'queue'.
pin     The number of handles, idle or in use, that a pool keeps at least.
        The kernel creates them at once, so that jobs need not wait for them.
        A pin lasts until the driver is reloaded or the machine restarts.
aging   The kernel frees the handles above the pin that have been idle for one
        to two aging periods. The period is 60 seconds unless you set it.
block   A piece of a region that is contiguous in memory: a page or more.
table   A handle's list of its blocks. It takes memory from the host.

KEY       names a pool, as 'frmr show' prints it.
DEV       is a device's name, pf (the physical functions), all, a glob, a PCI
          address, a GUID or a network interface.
DURATION  is a number of seconds, or ends in s, m, h or d.
";

pub const KEY: &str = "\
A key names a pool: vendor_key:num_dma_blocks:access_flags:ats, in hexadecimal.

  vendor_key      0, or 1 for implicit on-demand paging and data-direct dma-bufs
  num_dma_blocks  a pool of N blocks serves regions of more than N/2, up to N
  access_flags    100000 for relaxed ordering (relaxed), 200000 for unordered;
                  lwrite, rwrite, rread, atomic, bind, zero, odp, huge, gflush
                  and pflush do not show in this part
  ats             1 for a relaxed or unordered dma-buf, on a card with ATS

With on-demand paging (odp) and in a dma-buf (dmabuf), a block is a page, and
with odp,huge it is a huge page. In ordinary memory it grows where pages happen
to be adjacent, so the same buffer may need a pool of any size up to its number
of pages. A data-direct dma-buf is one on the card's direct path to a GPU.

  0:10:0:0        9 to 16 blocks, such as 64 KiB in scattered pages of 4 KiB
  0:200:100000:0  257 to 512 blocks, with relaxed ordering

There is no need to work keys out. For 4,000 buffers of 2 MiB:
  frmr suggest regions 4000 2M,relaxed | frmr apply -
";

const SHARED_OPTIONS: &str = if IS_FULL {
    "\
Options may stand anywhere on the line. Many commands take these:
  -t, --table       aligned columns        -j, --json     JSON
  -d, --details     more; -dd for all      -p, --pretty   indent the JSON
  -r, --raw         the driver's raw dump  -o, --oneline  a row on one line
  -b, --batch FILE  commands from a file   -f, --force    go on after errors
  --from FILE       read a capture         --output FILE  write to FILE
  -h, --help        explain the command    -V, --version  print the version
"
} else {
    "\
Options may stand anywhere on the line. Every command takes these:
  -h, --help        explain the command    -V, --version  print the version
"
};

const OPTIONS_ON_A_LINE: usize = 5;

pub fn options() -> String {
    let mut text = format!("{SHARED_OPTIONS}\n'frmr help COMMAND' explains the others:\n");
    for command in COMMANDS {
        // To a command that pins, --force means something else than to a batch.
        let is_own = |flag| match IS_FULL {
            true => {
                !(Flags::LISTING.has(flag) || command.tool == Tool::Rdma && flag == Flag::Force)
            }
            false => Flags::SMALL_BUILD.has(flag),
        };
        let own = FLAGS.iter().filter(|name| command.options.has(name.flag) && is_own(name.flag));
        let names = Vec::from_iter(own.map(|name| format!("--{}", name.long)));
        for (number, line) in names.chunks(OPTIONS_ON_A_LINE).enumerate() {
            text += &usage::item(if number == 0 { command.name } else { "" }, &line.join(" "));
        }
    }
    text
}
