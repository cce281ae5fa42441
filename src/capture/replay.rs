//! Answers requests and questions from a capture, as its machine did.

use rustix::io::Errno;

use super::index::{Capture, Exchange, RequestKey};
use super::note::{self, kind};
use super::pcap::{self, Packet};
use crate::error::Result;
use crate::host::{Fact, Facts, Host, Input, input_name};
use crate::machine::Machine;
use crate::netlink::{Arrival, ByteOrder, Message, Transport};

pub const LIMIT_MIB: u64 = 256;

/// Stops early if the input is no capture, since it may be endless.
pub fn read(input: Input) -> Result<Vec<u8>> {
    input.read_while(|start| {
        start.len() < pcap::FILE_HEADER_SIZE || pcap::split_header(start).is_ok()
    })
}

/// Does `work` on the machine in `file`, which was read from `path`.
pub fn replay<T>(
    host: &dyn Host,
    path: &[u8],
    file: &[u8],
    work: impl FnOnce(&mut Machine) -> Result<T>,
) -> Result<T> {
    let capture = Capture::parse(file).map_err(|error| error.at(input_name(path)))?;
    let mut replay = Replay { capture: &capture, exchange: Exchange { sequence: 0, records: &[] } };
    let silent = capture.notes.keys().filter(|it| it.kind == kind::SILENT).map(|it| it.number);
    let mut machine = Machine::captured(&mut replay, &capture, host, silent.collect());
    machine.is_replay = true;
    work(&mut machine)
}

impl Facts for Capture<'_> {
    fn look_up(&self, fact: Fact) -> Option<Vec<u8>> {
        self.notes.get(&note::as_stored(fact)).map(|text| text.to_vec())
    }
}

struct Replay<'a> {
    capture: &'a Capture<'a>,
    /// That of the latest request, without the replies that have been read.
    exchange: Exchange<'a>,
}

impl Transport for Replay<'_> {
    fn open(&mut self) -> Result<(), Errno> {
        Ok(())
    }

    fn send(&mut self, mut request: &[u8]) -> Result {
        let Some(key) = RequestKey::of(&Message::take(&mut request, ByteOrder::Native)?)? else {
            return Err(failure!(
                "a capture cannot tell its raw entries apart; leave out the id and the port"
            ));
        };
        let exchanges = &self.capture.exchanges;
        // Where details make no difference, only the dump with them was saved.
        self.exchange = match exchanges.get(&key).or_else(|| exchanges.get(&key.with_details())) {
            Some(exchange) => *exchange,
            None if self.capture.version == 1 && key.is_new_in_version_2() => {
                return Err(fatal!(
                    "this capture is of version 1, which holds no ports, counters or system \
                     settings; make it again with this frmr"
                ));
            }
            None => return Err(failure!("the capture does not hold this listing")),
        };
        Ok(())
    }

    fn receive(&mut self, _: usize) -> Result<Arrival<'_>, Errno> {
        let records = &mut self.exchange.records;
        let Ok((Packet::Reply, datagram)) = pcap::take_packet(records, self.capture.order) else {
            *records = &[];
            return Err(Errno::NODATA);
        };
        Ok(Arrival { datagram, from_kernel: true })
    }

    fn byte_order(&self) -> ByteOrder {
        self.capture.order
    }

    fn reply_sequence(&self, _: u32) -> u32 {
        self.exchange.sequence
    }
}
