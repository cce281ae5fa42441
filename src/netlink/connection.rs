//! The one request and receive loop, over a socket or a capture alike.

use std::time::Duration;

use rustix::io::Errno;

use super::attribute::{Attributes, ByteOrder, malformed};
use super::message::{Builder, Message};
use crate::error::{Cause, Error, Result, Strerror};

/// The most that the kernel puts in a datagram. Each datagram of a dump rescans
/// the objects from the start, so a smaller buffer costs kernel time.
pub const DATAGRAM_SIZE: usize = 32 * 1024;

/// For each datagram of a dump the kernel allocates as much as the socket's largest read so far.
/// This much holds the datagrams that it makes by default, and comes from a quicker cache.
const SHORT_DATAGRAM_SIZE: usize = 7872;

/// How many interruptions and foreign messages one request puts up with in a row.
const MAX_STRAYS: u32 = 1000;

const NOOP: u16 = 1;
const ERROR: u16 = 2;
const DONE: u16 = 3;
/// The lower types are netlink's own.
const FIRST_OF_FAMILY: u16 = 0x10;
const MAX_ERRNO: i32 = 4095;

/// Carries raw datagrams.
pub trait Transport {
    /// Starts afresh, with no reply pending.
    fn open(&mut self) -> Result<(), Errno>;

    fn send(&mut self, request: &[u8]) -> Result;

    /// Joins these multicast groups. From then on a read waits for as long as it takes.
    fn join(&mut self, _groups: u32) -> Result<(), Errno> {
        Err(Errno::OPNOTSUPP)
    }

    /// Whether a read would have something to give within this time.
    fn await_datagram(&mut self, _patience: Duration) -> bool {
        true
    }

    /// Lends the next datagram. What goes beyond `size` bytes may be cut off.
    fn receive(&mut self, size: usize) -> Result<Arrival<'_>, Errno>;

    /// Whether the sender is root, if only in its own user namespace.
    fn is_root(&self) -> bool {
        false
    }

    fn byte_order(&self) -> ByteOrder {
        ByteOrder::Native
    }

    /// The sequence number on the replies to the request just sent with `sequence`.
    fn reply_sequence(&self, sequence: u32) -> u32 {
        sequence
    }
}

pub struct Arrival<'a> {
    /// Empty if it was cut off, since part of a datagram could pass for all of it.
    pub datagram: &'a [u8],
    pub from_kernel: bool,
}

pub struct Connection<'a> {
    transport: &'a mut dyn Transport,
    /// It never shrinks, because the kernel remembers it.
    read_size: usize,
    last_request: Vec<u8>,
    sequence: u32,
    /// False while a reply is unread: a dump left so would block the next one.
    ready: bool,
}

impl<'a> Connection<'a> {
    pub fn new(transport: &'a mut dyn Transport) -> Self {
        let read_size = SHORT_DATAGRAM_SIZE;
        Self { transport, read_size, last_request: Vec::new(), sequence: 0, ready: false }
    }

    pub fn is_root(&self) -> bool {
        self.transport.is_root()
    }

    /// Starts a request in the memory of the last one, for when there are many.
    pub fn request(&mut self, kind: u16, flags: u16) -> Builder {
        Builder::within(std::mem::take(&mut self.last_request), kind, flags)
    }

    /// Lends the transport out. It is opened again for the next request.
    pub fn transport(&mut self) -> &mut dyn Transport {
        self.ready = false;
        self.transport
    }

    fn open(&mut self) -> Result {
        self.transport.open().map_err(|errno| {
            let reason = Strerror(errno);
            Error::new(Cause::Unopened(errno), format_args!("cannot open a socket: {reason}"))
        })
    }

    pub fn join(&mut self, groups: u32) -> Result {
        self.open()?;
        self.transport
            .join(groups)
            .map_err(|errno| fatal!("cannot listen for events: {}", Strerror(errno)))
    }

    pub fn await_datagram(&mut self, patience: Duration) -> bool {
        self.transport.await_datagram(patience)
    }

    /// Waits for a datagram of the joined groups, and visits its messages of this kind.
    pub fn listen(&mut self, kind: u16, visit: &mut dyn FnMut(Attributes) -> Result) -> Result {
        let order = self.transport.byte_order();
        let mut datagram = receive(self.transport, DATAGRAM_SIZE)?;
        while !datagram.is_empty() {
            let message = Message::take(&mut datagram, order)?;
            if message.kind == kind {
                visit(message.attributes())?;
            }
        }
        Ok(())
    }

    /// Sends a request and visits each reply. One that is no dump and wants no ack has one reply.
    ///
    /// A reply is known by its sequence number alone, since its type differs between kernels.
    pub fn exchange(
        &mut self,
        mut request: Builder,
        visit: &mut dyn FnMut(Attributes) -> Result,
    ) -> Result {
        if !std::mem::take(&mut self.ready) {
            self.open()?;
        }
        if !request.has_short_replies {
            self.read_size = DATAGRAM_SIZE;
        }
        self.sequence = self.sequence.wrapping_add(1);
        self.transport.send(request.finish(self.sequence))?;
        self.last_request = request.bytes;
        let sequence = self.transport.reply_sequence(self.sequence);
        let order = self.transport.byte_order();

        let mut strays = 0;
        while strays < MAX_STRAYS {
            strays += 1;
            let mut datagram = receive(self.transport, self.read_size)?;
            while !datagram.is_empty() {
                let message = Message::take(&mut datagram, order)?;
                match message.kind {
                    _ if message.sequence != sequence => {}
                    NOOP => {}
                    ERROR | DONE if datagram.is_empty() => {
                        self.ready = true;
                        return conclude(&message, order);
                    }
                    FIRST_OF_FAMILY.. if request.is_concluded => {
                        strays = 0;
                        visit(message.attributes())?;
                    }
                    FIRST_OF_FAMILY.. if datagram.is_empty() => {
                        self.ready = true;
                        return visit(message.attributes());
                    }
                    _ => return Err(malformed()),
                }
            }
        }
        Err(failure!("no answer from the kernel among {MAX_STRAYS} stray netlink messages"))
    }
}

/// The kernel's next datagram, or nothing if something else came first.
fn receive(transport: &mut dyn Transport, size: usize) -> Result<&[u8]> {
    match transport.receive(size) {
        Ok(Arrival { from_kernel: false, .. }) | Err(Errno::INTR) => Ok(&[]),
        Ok(Arrival { datagram: [], .. }) => Err(failure!("truncated netlink reply")),
        Ok(Arrival { datagram, .. }) => Ok(datagram),
        Err(Errno::AGAIN) => Err(fatal!("the kernel did not answer")),
        Err(Errno::NOBUFS) => Err(Error::new(
            Cause::Aborted(Errno::NOBUFS),
            format_args!("the kernel dropped part of its reply for lack of memory; try again"),
        )),
        Err(Errno::NODATA) => Err(failure!("the capture holds only part of this reply")),
        Err(errno) => Err(failure!("cannot read from netlink: {}", Strerror(errno))),
    }
}

/// Both an ack and the end of a dump carry a status.
fn conclude(message: &Message, order: ByteOrder) -> Result {
    let status = order.u32_at(message.payload, 0).ok_or_else(malformed)?;
    let errno = match (status as i32).wrapping_neg() {
        0 => return Ok(()),
        number @ 1..=MAX_ERRNO => Errno::from_raw_os_error(number),
        _ => return Err(malformed()),
    };
    let cause = if message.kind == ERROR { Cause::Refused(errno) } else { Cause::Aborted(errno) };
    Err(Error::new(cause, format_args!("the kernel answered: {}", Strerror(errno))))
}
