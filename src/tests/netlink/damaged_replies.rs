//! Every recorded reply, cut at every length and with every length field altered.
//! The outcome is the right answer or an error, and never a short listing with exit 0.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use crate::tests::sim::recording::renumbered;
use crate::tests::support::*;

/// Gives the command line that prints the answer to a request about a device, if it is to be tried.
type LineFor = fn(&Request, &str) -> Option<String>;

fn about_resources(request: &Request, device: &str) -> Option<String> {
    let details = if wire::payload(&request.body, DRIVER_DETAILS).is_some() { "-dd" } else { "" };
    let object = match request.command & 0x3ff {
        1 => return Some("show summary".into()),
        9 => "summary",
        29 => "pools",
        19 => "qp -rj",
        20 => "cq -rj",
        21 => "mr -rj",
        25 => "srq -rj",
        _ => KINDS.iter().find(|kind| kind.command == request.command)?.name,
    };
    Some(format!("{details} show {object} dev {device}"))
}

fn about_ports(request: &Request, device: &str) -> Option<String> {
    let link = format!("{device}/{}", request.word(PORT_INDEX).unwrap_or(1));
    let subject = request.word(STAT_RES).map(|subject| subject as u16);
    Some(match (request.command, subject, request.is_dump()) {
        (command::GET, ..) => "-d dev".into(),
        (command::SYS_GET, ..) => "system".into(),
        (command::PORT_GET, ..) => format!("-d link show {link}"),
        (command::STAT_GET_STATUS, ..) => format!("statistic mode supported link {link}"),
        (command::STAT_GET, None, _) => format!("statistic show link {link}"),
        (command::STAT_GET, Some(MR), _) => format!("statistic show mr dev {device}"),
        (command::STAT_GET, _, true) => format!("statistic qp show link {device}"),
        (command::STAT_GET, _, false) => format!("statistic qp mode link {link}"),
        _ => return None,
    })
}

fn device_name(recording: &Recording, index: Option<u32>) -> String {
    let messages = recording.0[0].1.iter().flat_map(|datagram| wire::messages(datagram));
    let mut devices =
        messages.filter(|it| wire::u16_at(it.1, 4) == command::GET).map(|it| &it.1[16..]);
    let device = devices.find(|device| wire::number(device, DEV_INDEX, 4) == index.map(u64::from));
    device.map_or("", |it| text(wire::payload(it, DEV_NAME).unwrap())).replace('\0', "")
}

/// Takes a request's datagrams, and shows each way to damage them to a visitor.
type Damage = fn(&[Bytes], &mut dyn FnMut(Vec<Bytes>, String));

fn assert_survives(scenes: &[&str], line_for: LineFor, damage: Damage) {
    let (mut seen, mut wrong, mut runs, mut errors) = (BTreeSet::new(), Vec::new(), 0, 0);
    for scene in scenes {
        let recording = Recording::parse(&capture_bytes(scene));
        for (recorded, replies) in &recording.0 {
            let replies: Vec<Bytes> = replies.iter().map(|it| renumbered(it, 0)).collect();
            if !seen.insert(replies.clone()) {
                continue;
            }
            let Some(line) = line_for(recorded, &device_name(&recording, recorded.device())) else {
                continue;
            };
            let whole = recorded_machine(scene).run(&line);
            let sent = whole.requests.iter().find(|it| it.command == recorded.command).unwrap();
            let replies: Vec<Bytes> =
                replies.iter().map(|it| renumbered(it, sent.sequence)).collect();

            let (machine, damaged) = (Machine::new([]), Rc::new(RefCell::new(Vec::new())));
            let (recording, sent, answer) = (recording.clone(), sent.clone(), damaged.clone());
            machine.intercept(move |_, request| {
                deliver(if *request == sent {
                    answer.take()
                } else {
                    recording.answer(request).unwrap()
                })
            });
            damage(&replies, &mut |datagrams, how| {
                *damaged.borrow_mut() = datagrams;
                let run = machine.run(&line);
                runs += 1;
                if run.status == 1 && !run.stderr.is_empty() {
                    errors += 1;
                } else if (run.status, whole.status) != (0, 0) || run.stdout != whole.stdout {
                    wrong.push(format!("{scene}, {how}: frmr {line}: exit {}", run.status));
                }
            });
        }
    }
    assert!(wrong.is_empty(), "wrong answers:\n{}", wrong.join("\n"));
    assert!(errors > runs / 2 && errors > 1000, "only {errors} of {runs} runs noticed");
}

fn cut(replies: &[Bytes], visit: &mut dyn FnMut(Vec<Bytes>, String)) {
    for (position, datagram) in replies.iter().enumerate() {
        let starts: Vec<usize> = wire::messages(datagram).iter().map(|message| message.0).collect();
        for length in 0..datagram.len() {
            let mut damaged = replies.to_vec();
            damaged[position].truncate(length);
            // With its end still to come, a dump that lost whole messages looks like a shorter one.
            if length > 0 && starts.contains(&length) {
                damaged.truncate(position + 1);
            }
            visit(damaged, format!("datagram {position} cut at {length}"));
        }
    }
}

/// The offset of each attribute's length, and the length of the next attribute.
fn length_fields(bytes: &[u8], mut offset: usize, found: &mut Vec<(usize, usize)>) {
    let attributes = wire::attributes(bytes);
    for (position, &(kind, payload)) in attributes.iter().enumerate() {
        // Raw bytes have no size that a wrong one could be told from.
        if kind != RAW {
            found.push((offset, attributes.get(position + 1).map_or(8, |next| 4 + next.1.len())));
        }
        if is_nest(kind & !wire::NESTED) {
            length_fields(payload, offset + 4, found);
        }
        offset += 4 + payload.len().next_multiple_of(4);
    }
}

fn alter_lengths(replies: &[Bytes], visit: &mut dyn FnMut(Vec<Bytes>, String)) {
    for (position, datagram) in replies.iter().enumerate() {
        let (messages, mut fields) = (wire::messages(datagram), Vec::new());
        for (number, &(start, message)) in messages.iter().enumerate() {
            fields.push((start, messages.get(number + 1).map_or(8, |next| next.1.len())));
            if ![wire::DONE, wire::ERROR].contains(&wire::u16_at(message, 4)) {
                length_fields(&message[16..], start + 16, &mut fields);
            }
        }
        for (offset, next) in fields {
            let old = usize::from(wire::u16_at(datagram, offset));
            let with_next = old.next_multiple_of(4) + next;
            for new in [
                0,
                3,
                4,
                old.saturating_sub(8),
                old - 4,
                old - 1,
                old + 1,
                old + 4,
                with_next,
                0xffff,
            ] {
                let mut damaged = replies.to_vec();
                damaged[position][offset..offset + 2].copy_from_slice(&(new as u16).to_le_bytes());
                let kind = wire::u16_at(datagram, offset + 2) & !wire::NESTED;
                visit(
                    damaged,
                    format!("length {old} of type {kind} at {position}:{offset} made {new}"),
                );
            }
        }
    }
}

/// The scenes that are left out repeat these entries hundreds of times.
const ROOT: [&str; 2] = ["objects", "details"];
const OTHERS: [&str; 4] = ["unprivileged", "names", "linux-6.12", "no-devices"];
const PORTS: [&str; 2] = ["roce-ports", "card-ports"];

#[test]
fn roots_replies_cut_at_every_length() {
    assert_survives(&ROOT, about_resources, cut);
}

#[test]
fn other_replies_cut_at_every_length() {
    assert_survives(&OTHERS, about_resources, cut);
}

#[test]
fn roots_replies_with_every_length_altered() {
    assert_survives(&ROOT, about_resources, alter_lengths);
}

#[test]
fn other_replies_with_every_length_altered() {
    assert_survives(&OTHERS, about_resources, alter_lengths);
}

#[test]
fn replies_about_ports_cut_at_every_length() {
    assert_survives(&PORTS, about_ports, cut);
}

#[test]
fn replies_about_ports_with_every_length_altered() {
    assert_survives(&PORTS, about_ports, alter_lengths);
}
