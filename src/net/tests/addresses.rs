//! Addresses, invites and keys as people hand them over.

use super::*;
use crate::protocol::Secret;

fn invite() -> Address {
    Address {
        room: Some("friday".parse().unwrap()),
        fingerprint: Some(Fingerprint::of(b"key")),
        secret: Some(Secret([7; 10])),
        .."[2001:db8::1]:9000".parse().unwrap()
    }
}

#[test]
fn every_form_of_address_is_understood() {
    for (typed, endpoint) in [
        ("Example.ORG.", "example.org:7717"),
        (" 'box : 80'\r\n", "box:80"),
        ("192.0.2.1:1", "192.0.2.1:1"),
        ("::1", "[::1]:7717"),
        ("[2001:DB8:0::1]", "[2001:db8::1]:7717"),
        ("[fe80::1%eth0]:9", "[fe80::1%eth0]:9"),
        ("emberline://box/", "box:7717"),
    ] {
        assert_eq!(typed.parse::<Address>().unwrap().to_string(), endpoint);
    }
}

#[test]
fn an_invite_survives_being_pasted() {
    let text = invite().to_string();
    let (start, end) = text.split_at(text.len() - 9);
    for pasted in [
        text.to_uppercase(),
        format!("\u{feff} “{text}”.\r\n"),
        format!("<{start}\n  {end}>"),
        format!("│ {start} │\n│ {end}  │"),
    ] {
        assert_eq!(pasted.parse(), Ok(invite()));
    }
    assert!(!format!("{:?}", invite()).contains(end));
}

#[test]
fn an_invite_through_a_router_has_both_addresses() {
    for (text, inside) in [("box:9,10.0.0.5", "10.0.0.5:9"), ("203.0.113.5:9,10.0.0.5:7717", "10.0.0.5:7717")] {
        let text = format!("emberline://{text}/main#{}", Fingerprint::of(b"key"));
        let address: Address = text.replace(',', " , ").to_uppercase().parse().unwrap();
        assert_eq!((address.inside, address.to_string()), (inside.parse().ok(), text));
        assert!(
            Address { host: "203.0.113.6".into(), ..address.clone() }.replaces(&address) && !address.replaces(&address)
        );
    }
    assert_eq!("box,other".parse::<Address>(), Err(AddressError::Host));
}

#[test]
fn a_link_local_address_is_dialled_on_every_interface_unless_its_zone_was_given_here() {
    let targets = |text: &str| text.parse::<Address>().unwrap().link_local_targets(|| [2, 5]);
    let everywhere = Some(vec!["[fe80::1%2]:9".parse().unwrap(), "[fe80::1%5]:9".parse().unwrap()]);
    assert_eq!(targets("[fe80::1]:9"), everywhere);
    assert_eq!(targets(&format!("emberline://[fe80::1%77]:9/main#{}", Fingerprint::of(b"key"))), everywhere);
    for text in ["[fe80::1%eth0]:9", "[2001:db8::1]:9", "box"] {
        assert_eq!(targets(text), None, "{text}");
    }
}

#[test]
fn each_typo_is_named() {
    let text = invite().to_string();
    for (typed, error) in [
        (" ", AddressError::Empty),
        ("https://box", AddressError::Scheme),
        ("192.168.1", AddressError::Host),
        ("my box", AddressError::Host),
        ("\u{1b}[2J", AddressError::Host),
        ("[::1", AddressError::Host),
        ("box:0", AddressError::Port),
        ("box:70000", AddressError::Port),
        ("box/a b", AddressError::Room(crate::protocol::BadRoomName)),
        ("box#aéééééééééééééééé", AddressError::Key),
        (&text[..text.len() - 1], AddressError::Key),
        (&"a".repeat(600), AddressError::TooLong),
    ] {
        assert_eq!(typed.parse::<Address>(), Err(error), "{typed:?}");
    }
}

#[test]
fn a_host_key_survives_its_file() {
    let host_key = HostKey::generate();
    let read = HostKey::from_pem(&host_key.to_pem().replace('\n', "\r\n")).unwrap();
    assert_eq!((read.fingerprint(), read.reset_key()), (host_key.fingerprint(), host_key.reset_key()));
    assert_ne!(HostKey::generate().fingerprint(), host_key.fingerprint());
    assert!(HostKey::from_pem(&host_key.to_pem()[..60]).is_err());
}
