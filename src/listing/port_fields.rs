//! The fields of `show port` and `show gid`, most of which come from `/sys`.

use super::cell::Cell;
use super::field::Kind::{self, *};
use super::field::{Field, FieldOrigin, Layout, Object, RowSource};
use super::names::Names;
use crate::card::PortState;
use crate::rdma::gids::GidEntry;
use crate::rdma::pcie::Slot;

const fn of_port(
    name: &'static str,
    kind: Kind,
    help: &'static str,
    cell: fn(&PortState) -> Option<Cell>,
) -> Field {
    Field::new(name, help, FieldOrigin::Port(cell), kind)
}

const fn of_slot(
    name: &'static str,
    kind: Kind,
    help: &'static str,
    cell: fn(&Slot) -> Option<Cell>,
) -> Field {
    Field::new(name, help, FieldOrigin::Slot(cell), kind)
}

const fn of_gid(
    name: &'static str,
    kind: Kind,
    help: &'static str,
    cell: fn(&GidEntry) -> Option<Cell>,
) -> Field {
    Field::new(name, help, FieldOrigin::Gid(cell), kind)
}

pub static PORT: Object = Object {
    name: "port",
    help: "each port's link, and its card's PCIe link",
    source: RowSource::Cards,
    layout: Layout::Link,
    fields: &[
        &of_port("state", Named(Names::PortState), "DOWN, INIT, ARMED or ACTIVE", |it| {
            Some(Cell::number(it.port.state))
        }),
        &of_port("link_layer", Text, "InfiniBand or Ethernet", |it| {
            it.link_layer.as_deref().map(Cell::Text)
        }),
        &of_port("rate", GigaRate, "in Gb/s, if it has a link", |it| {
            Some(Cell::Number(it.rate.as_ref()?.gigabits.0))
        }),
        &of_port("netdev", Text, "its network interface", |it| {
            it.port.interface.as_deref().map(Cell::Text)
        }),
        &of_port("mtu", Decimal(8), "the largest payload of a RoCE packet", |it| {
            it.roce_mtu.map(Cell::Number)
        }),
        &of_port("lid", Decimal(8), "its address on InfiniBand", |it| {
            it.port.lid.map(Cell::Number)
        }),
        &of_port("pkeys", Hex(2), "partition keys; from 0x8000 on, full membership", |it| {
            it.partition_keys.as_deref().filter(|keys| !keys.is_empty()).map(Cell::HexList)
        }),
        &of_slot("pcie_speed", GigaRate, "of the card's PCIe link, in GT/s", |it| {
            Some(Cell::Number(it.link?.speed.0))
        }),
        &of_slot("pcie_width", Decimal(8), "its lanes", |it| Some(Cell::Number(it.link?.lanes))),
        &of_slot("pcie_max_speed", GigaRate, "the best that the card can do", |it| {
            Some(Cell::Number(it.best_of_card?.speed.0))
        }),
        &of_slot("pcie_max_width", Decimal(8), "the most lanes that it can use", |it| {
            Some(Cell::Number(it.best_of_card?.lanes))
        }),
        &of_slot("numa_node", Decimal(8), "the node nearest to the card", |it| {
            it.numa_node.map(Cell::Number)
        }),
    ],
};

pub static GID: Object = Object {
    name: "gid",
    help: "GIDs that are in use",
    source: RowSource::Gids,
    layout: Layout::Link,
    fields: &[
        &of_gid("index", Decimal(4), "its place in the table, as for NCCL_IB_GID_INDEX", |it| {
            Some(Cell::number(it.index))
        }),
        &of_gid("gid", Text, "the GID itself", |it| Some(Cell::Text(&it.gid))),
        &of_gid("version", Decimal(1), "of RoCE: 1 or 2", |it| it.roce_version.map(Cell::Number)),
        &of_gid("netdev", Text, "the interface that it comes from", |it| {
            it.interface.as_deref().map(Cell::Text)
        }),
        &of_gid("address", Text, "the IP address that it stands for", |it| {
            Some(Cell::Text(it.address.as_ref()?.as_bytes()))
        }),
    ],
};
