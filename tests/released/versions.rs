//! A client and a host of different versions part with one refusal, which says who must update.

use data_encoding::HEXLOWER;
use emberline::client::{ClientOutput, CloseReason, LinkState};
use emberline::host::HostOutput;
use emberline::protocol::{Lane, LinkId, Moment, Peer, Refusal, ToClient, VERSION, decode, encode};
use serde_json::{Value, json};

use crate::files::ticket;
use crate::pair::{client_with, new_host};

/// The hello with which a client of protocol 1 returned to its seat.
const RELEASED_HELLO: &str = "\
    81a568656c6c6f86a776657273696f6e01a4726f6f6da46d61696ea770726f63657373cfc0e52cb29647f5bda46265617401a5636c61696d\
    81a672657475726e84a372756ecf7fc5a5f7a4a33104a5746f6b656ec42070b60c878e09947951588583f144eadb960c67f88f4cfe829078\
    b5a6ff600368a6637572736f7282a565706f636800a373657106a77465727261696ec0a86e6f746174696f6ea76e756467696e67";

#[test]
fn a_released_client_gets_one_refusal_in_the_shape_that_it_reads() {
    let (mut host, link, now) = (new_host(), LinkId(1), Moment::default());
    host.opened(link, Peer::Local, now);
    host.received(link, &HEXLOWER.decode(RELEASED_HELLO.as_bytes()).unwrap(), now);
    let outputs = host.outputs();
    let [HostOutput::Notice(_), HostOutput::Send(_, Lane::Last, bytes), HostOutput::Close(_)] = &outputs[..] else {
        panic!("the host answered {outputs:?}");
    };
    let refused = &decode::<Value>(bytes).unwrap()["refused"];
    assert_eq!(refused["refusal"], json!({"kind": "version", "host": VERSION}));
    assert!(refused["sentence"].is_string());
}

#[test]
fn a_client_at_an_older_or_a_newer_host_says_who_must_update_and_keeps_its_ticket() {
    let older = encode(&json!({"refused": {"refusal": {"kind": "version", "host": 1}, "sentence": "Update."}}));
    let newer = ToClient::refused(Refusal::Version { host: VERSION + 1 }).encode();
    for (answer, advice) in [(older, "Ask the host to update"), (newer, "Update your Emberline")] {
        // A ticket without a seat is one whose welcome was lost. Its secret may still find a seat.
        for has_seat in [true, false] {
            let mut ticket = ticket();
            ticket.holder.seat.take_if(|_| !has_seat);
            let (mut client, now) = (client_with(ticket), Moment::default());
            let dialled = |output| if let ClientOutput::Dial(link, _) = output { Some(link) } else { None };
            let link = client.outputs().into_iter().find_map(dialled).unwrap();
            client.opened(link, now);
            client.received(link, &answer, now);

            let LinkState::Closed(reason @ CloseReason::Refused(_)) = &client.state().link else {
                panic!("the client is {:?}", client.state().link);
            };
            assert!(reason.code() == "version" && reason.sentence().contains(advice), "{}", reason.sentence());
            assert!(!reason.makes_ticket_stray() && client.wake_at().is_none());
            assert!(!client.outputs().iter().any(|output| matches!(output, ClientOutput::DiscardTicket)));
        }
    }
}
